import type { Answer } from "./data/answer";
import type { Selection } from "./data/fleet";
import type { About, Source } from "./data/source";
import { type Changes, type State, valuesOf } from "./state";

const SHARED_FLAGS = [
  "window",
  "baseline",
  "thread",
  "not-thread",
  "request",
  "slower-than",
  "root",
  "hide",
  "own",
  "java",
  "signatures",
  "regex",
];

/** Labels that only some metrics have. They would leave nothing of the others. */
const LABEL_METRICS: Record<string, string[]> = {
  state: ["wall"],
  cause: ["wall"],
  tlab: ["alloc", "alloc-objects"],
};

/** Every other metric has a class. */
const METRICS_WITHOUT_CLASS = ["cpu", "wall"];

const SWITCHES = new Set(["java", "signatures", "regex", "inverted", "fold"]);

export function appliesTo(flag: string, metric: string): boolean {
  if (flag === "class") return !METRICS_WITHOUT_CLASS.includes(metric);
  return LABEL_METRICS[flag]?.includes(metric) ?? true;
}

/** One drawing of the page: a state, and the way to ask about it until a newer one comes. */
export class Scene {
  /** Titles by name, of the metrics that the view offers and the input has. */
  readonly metrics: Map<string, string>;
  readonly metric: string;

  constructor(
    readonly source: Source,
    readonly about: About,
    readonly state: State,
    readonly signal: AbortSignal,
    offered?: string[],
    readonly selection?: Selection,
  ) {
    this.metrics = new Map([...about.metrics].filter(([name]) => offered?.includes(name) ?? true));
    const wanted = state.get("metric") || about.defaultMetric;
    const [first = wanted] = this.metrics.keys();
    this.metric = offered && !this.metrics.has(wanted) ? first : wanted;
  }

  get isComparing(): boolean {
    return this.state.has("baseline") || this.hasOtherInput;
  }

  /** The baseline is another part of a served folder. */
  private get hasOtherInput(): boolean {
    return Boolean(this.selection?.against.length);
  }

  /** The words of a question about the selection, with `flags` in place of its own. */
  words(kind: string, flags: Changes = {}): string[] {
    const metric = typeof flags.metric === "string" ? flags.metric : this.metric;
    const labels = Object.keys(LABEL_METRICS).filter((label) => appliesTo(label, metric));
    const selection = [...SHARED_FLAGS, ...labels].map((flag) => [flag, this.state.all(flag)]);
    const all: Changes = {
      input: this.about.input,
      metric,
      ...Object.fromEntries(selection),
      // In a folder of services, labels choose the recordings instead.
      label: this.selection ? null : this.state.all("label"),
      ...(this.hasOtherInput && { baseline: ".." }),
      ...flags,
    };
    const words = Object.entries(all).flatMap(([flag, change]) =>
      valuesOf(change).map((value) => (SWITCHES.has(flag) ? `--${flag}` : `--${flag}=${value}`)),
    );
    return [kind, ...words];
  }

  ask(kind: string, flags: Changes = {}): Promise<Answer> {
    return this.source.ask(this.words(kind, flags), this.signal, this.selection);
  }

  /** Asks about the first side of a comparison alone. */
  askBefore(kind: string, flags: Changes = {}): Promise<Answer> {
    const words = this.words(kind, {
      ...flags,
      baseline: null,
      window: this.state.get("baseline"),
    });
    const other = this.hasOtherInput && { select: [], against: this.selection?.against ?? [] };
    return this.source.ask(words, this.signal, other || this.selection);
  }
}
