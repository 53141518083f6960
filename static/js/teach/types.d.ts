// A lesson as its file holds it. docs/teaching.md describes each field.

type Phase = "predict" | "play" | "reveal";

interface LessonQuestion {
  text: string;
  choices: string[];
  correct: number | null;
}

interface Lesson {
  id: string;
  title: string;
  topic: string;
  setting: string;
  question: LessonQuestion | null;
  explanation: string;
  table: string[][];
  experiment: Experiment;
  /** What differs in the experiment that is on show while the class predicts. */
  before: Experiment | null;
  view: View;
  /** What the reveal changes in the view. */
  reveal: View;
  /** The heading that the server lists it under. */
  course: string | null;
}

/** A lesson's words, with the run's numbers in them. */
type Asked = Pick<Lesson, "setting" | "question">;
type Answered = Pick<Lesson, "explanation" | "table">;
