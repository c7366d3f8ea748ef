import type { State } from "../state";
import type { Answer } from "./answer";

/** Where answers come from: the server, or the engine inside a report. */
export interface Source {
  /** `words` are as analyzer/page/question.h describes. */
  ask(words: string[], signal: AbortSignal, state: State): Promise<Answer>;
  /** The answers that analyzer/web/dataset.h describes. */
  fixed(name: "about" | "holders", state: State): Promise<Answer>;
}

export interface About {
  /** The inputs, as words of a shell command. */
  input: string;
  dump: string;
  defaultMetric: string;
  /** Titles by name, of the metrics that have samples. */
  metrics: Map<string, string>;
  /** In nanoseconds; 0 for an input without times. */
  length: number;
  /** The input's start in nanoseconds since the epoch, or NaN. */
  epoch: number;
  hasGc: boolean;
  opening: [string, string][];
}

export function aboutOf(answer: Answer): About {
  const record = answer.record();
  const pairs = (table: string, value: string) =>
    answer.table(table).rows.map((row): [string, string] => [row.text("name"), row.text(value)]);
  return {
    input: record.text("input"),
    dump: record.text("dump"),
    defaultMetric: record.text("metric"),
    metrics: new Map(pairs("metrics", "title")),
    length: record.number("length_ns"),
    epoch: record.number("epoch_ns"),
    hasGc: record.number("has_gc") === 1,
    opening: pairs("opening", "value"),
  };
}
