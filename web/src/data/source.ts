import { type Changes, valuesOf } from "../state";
import type { Answer } from "./answer";
import type { Selection } from "./fleet";

/** Where answers come from: the server, or the engine inside a report. */
export interface Source {
  /** `words` are as analyzer/engine/reports/questions/question.h describes. */
  ask(words: string[], signal: AbortSignal, selection?: Selection): Promise<Answer>;
  /** The answers that analyzer/serve/dataset.h describes. */
  fixed(name: "about" | "holders", selection?: Selection): Promise<Answer>;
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
  /** Those of the labels that it was opened with which select samples, and not recordings. */
  sampleLabels: string[];
  /** What loading left out. */
  notes: string[];
}

/** The settings that the command line gave. */
export function openingOf(answer: Answer): Changes {
  const settings: Record<string, string[]> = {};
  for (const row of answer.table("opening").rows) {
    (settings[row.text("name")] ??= []).push(row.text("value"));
  }
  return settings;
}

export function aboutOf(answer: Answer): About {
  const record = answer.record();
  return {
    input: record.text("input"),
    dump: record.text("dump"),
    defaultMetric: record.text("metric"),
    metrics: new Map(
      answer.table("metrics").rows.map((row) => [row.text("name"), row.text("title")]),
    ),
    length: record.number("length_ns"),
    epoch: record.number("epoch_ns"),
    hasGc: record.number("has_gc") === 1,
    sampleLabels: valuesOf(openingOf(answer).label ?? null),
    notes: answer.notes,
  };
}
