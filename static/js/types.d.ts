// The shapes that modules share. The server's come from backend/api.d.ts, which is generated.

type Pair = [number, number];

type KeysOf<Union> = Union extends unknown ? keyof Union : never;
type ValueOf<Union, Key> = Union extends unknown ? Union[Key & keyof Union] : never;

/**
 * A value as the page asks for it. Any field may be left to its default, and a kind is any text,
 * since kinds come from the catalog.
 */
type Stated<T> = T extends string
  ? string
  : T extends (infer Item)[]
    ? Stated<Item>[]
    : T extends object
      ? { [Key in keyof T]?: Stated<T[Key]> }
      : T;

/** A value as the server sends it, with every field. In a list, null is a number that overflowed. */
type Filled<T> = T extends unknown[]
  ? { [Index in keyof T]: Filled<NonNullable<T[Index]>> }
  : T extends object
    ? { [Key in keyof T]-?: Filled<T[Key]> }
    : T;

/** One type with the fields of all the kinds, for code that has checked `kind` elsewhere. */
type AnyKind<Union> = { [Key in KeysOf<Union>]: NonNullable<ValueOf<Union, Key>> };

type ApiExperiment = import("./backend/api.js").Experiment;
type ApiOptimizer = import("./backend/api.js").Optimizer;
type Model = AnyKind<Filled<ApiExperiment>["model"]>;
type Data = AnyKind<NonNullable<Filled<ApiExperiment>["data"]>>;

/** The fields that only a given path has. It has `label` and `batch_size` too, and no others. */
type GivenFields = Partial<Omit<import("./backend/api.js").GivenPath, "label" | "batch_size">>;
type GivenPath = GivenFields & Pick<Optimizer, "label" | "batch_size"> & { iterates: unknown };

type Optimizer = Stated<ApiOptimizer> & GivenFields;

interface Experiment extends Stated<Omit<ApiExperiment, "data" | "model" | "optimizers">> {
  data?: Stated<NonNullable<ApiExperiment["data"]>> | null;
  model?: Stated<Model>;
  optimizers?: Optimizer[];
}

/** An optimizer of a run, with every default filled in. Ask `isGiven` before reading its rule. */
interface FilledOptimizer extends Filled<ApiOptimizer>, GivenFields {
  label: string;
  learning_rate: number;
}

interface FilledExperiment extends Filled<Omit<ApiExperiment, "data" | "model" | "optimizers">> {
  /** Null for a surface. */
  data: Data;
  model: Model;
  optimizers: FilledOptimizer[];
}

type Catalog = Reply<"catalog">;
type Step = Reply<"steps">["steps"][number];
type Problem = Reply<"runs">["problem"];
type Feature = Problem["features"][number];
/** Each feature becomes z = (x − centre) / scale before its powers are taken. */
type Centring = NonNullable<Problem["centring"]>;
type PathResult = Omit<Reply<"runs">["paths"][number], "trace">;
type Trace = AnyKind<
  Pick<
    Reply<"runs">["paths"][number]["trace"],
    "step" | "examples" | "theta" | "cost" | "held_out_cost" | "true_cost"
  >
> &
  Partial<Record<Recorded, number[]>>;
/** A column that a trace has only if the experiment's `record` names it. */
type Recorded = NonNullable<ApiExperiment["record"]>[number];
type RunFrame = Reply<"frame">;
type Sample = Reply<"sample">;

/** How the experiment is looked at. A feature keeps its own part of the link under its own key. */
interface View extends Record<string, any> {
  clock?: "steps" | "examples";
  cost?: "excess" | "plain";
  /** What the cost panel plots, the examples that `batch_cost` averages, and which `theta`. */
  curve?: typeof import("./state/view.js").CURVE_NAMES[number];
  curve_window?: number;
  curve_parameter?: number;
  /** What that is plotted against, if not the clock, and the scales of its two axes. */
  cost_against?: "steps" | "examples" | "passes" | "seconds";
  cost_x?: "linear" | "log";
  cost_y?: "linear" | "log";
  /** The id of the enlarged panel. */
  focus?: string;
  /** Two parameters to draw, of more than two. Without it, the paths' principal directions. */
  axes?: Pair;
  eye?: { x: number; y: number; z: number };
  /** The part of the plane on show. With `equal`, it is widened until both scales are equal. */
  limits?: { x: Pair; y: Pair; equal?: boolean };
  /** Controls kept above the panels, such as "start" or "batch_size:1". */
  controls?: string[];
  /** The challenge under way, and the last entry that was tried in it. */
  challenge?: Challenge;
  entry?: ChallengeEntry;
  speed?: number;
  /** The most powers of ten on the cost's log axis. */
  decades?: number;
  /** The path whose decision regions are shaded. */
  shade?: number;
  /** Opens the scene paused at this point on the clock. */
  at?: number;
  /** False hides the marks on the rates' sliders. */
  stability?: boolean;
  /** These two are not checked on the way in, so whoever reads them does that. */
  overlays?: Record<string, unknown>;
  embed?: { panels?: unknown; controls?: unknown };
}

interface Scene {
  experiment: Experiment;
  view: View;
}

interface Budget {
  steps: number;
  /** Null for a given path with no batch size. Its trace's `examples` is then empty. */
  examples: number | null;
  steps_per_epoch: number;
  examples_per_epoch: number;
  batch_rows: number;
  reads_everything: boolean;
  /** Whether its rule reads more than its batches. Only its trace then tells how much. */
  probes: boolean;
  /** Whether the seed changes its steps. */
  random: boolean;
  stable_below: number | null;
  /** Whether it was made elsewhere, and so has no rule. */
  given: boolean;
}

interface Path {
  label: string;
  trace: Trace;
  budget: Budget;
  /** Why the theory of wandering does not apply to it, or null if it does. */
  noTheory: string | null;
  /** Null until the run is done. */
  result: PathResult | null;
}

interface Run {
  /** With every default filled in. */
  experiment: FilledExperiment;
  /** The rows that it trains on, so not those held out. */
  rows: number;
  optimum: Reply<"runs">["optimum"];
  problem: Problem;
  /** Where to draw it. Until it is done, and if it was stopped, this leaves out the paths. */
  frame: RunFrame;
  paths: Path[];
  /** Equal for runs that share a cost function. */
  key: string;
  /** Differs from run to run. */
  serial: number;
  /** Grows whenever points are added. */
  revision: number;
  progress: { seconds: number; paths: { read: number; of: number; done: boolean }[] } | null;
  done: boolean;
  stopped: boolean;
}

/** A plane in parameter space, as the server takes it. */
type Axes = Filled<import("./backend/api.js").Plane>;

interface Plane extends Axes {
  labels: string[];
}

/** The part of parameter space that is on show. */
interface Landscape {
  /** The key of the run that it was made for. */
  key: string;
  plane: Plane;
  /** True where the plane is a cut through more than two parameters. */
  slice: boolean;
  /** True where both axes can have the same scale. */
  toScale: boolean;
  x: Pair;
  y: Pair;
}

/** The cost over a plane: z[j][i] is J at (x[i], y[j]), and null in a hole. */
interface Grid {
  x: number[];
  y: number[];
  z: (number | null)[][];
  estimate: boolean;
}

interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A rectangle, by half of its width and height. */
interface Patch {
  centre: Pair;
  half: Pair;
}

/** Between a plot's own units and CSS pixels in its panel. */
interface Mapping {
  box: Box;
  toPixel(x: number, y: number, z?: number): Pair;
  /** Flat panels only. */
  toData?(px: number, py: number): Pair;
}

interface Theme {
  ink: string;
  muted: string;
  grid: string;
  panel: string;
  dot: string;
  danger: string;
  /** The surface, from its lowest point to its highest, and its contour lines. */
  low: string;
  high: string;
  contour: string;
  paths: string[];
  classes: string[];
  family: string;
  /** The size of text in plots, in pixels. */
  font: number;
  /** Multiplies every line width and marker size. */
  scale: number;
}

/** What Plotly draws in a panel, under the layers. */
interface Figure {
  traces: PlotTrace[];
  layout: PlotLayout;
  mapping(): Mapping;
  /** Plotly is spared a figure whose stamp it has already drawn. */
  stamp: unknown;
  /** The key of the runs that it suits, where it suits only some. */
  key?: string;
  onShown?(): void;
}

/** What a panel shows, and where. */
interface Sight extends Mapping {
  /** In 3D only: where the camera is, in the plot's units. */
  eye?: number[];
  theme: Theme;
  run: Run;
}

/** What a layer draws with. The context is clipped to the box and restored afterwards. */
interface Pen extends Sight {
  ctx: CanvasRenderingContext2D;
  /** True while painting an exported image. */
  exporting: boolean;
  /** The places that words and landmarks hold so far in this painting. All its layers share it. */
  taken: Patch[];
}
