// A table as POST /api/tables and GET /api/tables/{id} describe it.

interface LeftOut {
  line: number;
  reason: string;
  text: string;
}

interface TableColumn {
  name: string;
  type: "number" | "text" | "empty";
  labels: (string | number)[] | null;
  missing: number;
  gaps: LeftOut[];
  ambiguity: string | null;
  notes: string[];
}

interface Table {
  id: string;
  name: string;
  rows: number;
  columns: TableColumn[];
  notes: string[];
  preview: (number | string | null)[][];
  left_out: LeftOut[];
  left_out_count: number;
  header_line: number | null;
  encoding: string | null;
  sheet: string | null;
  sheets: string[];
}

/** Which columns to fit. `positive` is class 1, and null for a regression. */
interface ColumnChoice {
  x: string[];
  y: string;
  positive: string | number | null;
}
