import type { Answer } from "./data/answer";
import type { Selection } from "./data/fleet";
import type { About, Source } from "./data/source";
import { appliesTo, FILTERS } from "./filters";
import { type Changes, type State, valuesOf } from "./state";
import type { View } from "./views/view";

const SWITCHES = new Set(["java", "signatures", "regex", "inverted", "fold", "causes", "tiers"]);

/** One drawing of the page: a state, and the way to ask about it until a newer one comes. */
export class Scene {
  /** Titles by name, of the metrics that the view offers and the input has. */
  readonly metrics: Map<string, string>;
  /** "" in a view that offers none, and so is about several at once. */
  readonly metric: string;
  private readonly answers = new Map<string, Answer>();
  private inherited = new Map<string, Answer>();

  constructor(
    readonly source: Source,
    readonly about: About,
    readonly state: State,
    readonly signal: AbortSignal,
    private readonly view: Pick<View, "metrics" | "ignores">,
    readonly selection?: Selection,
  ) {
    const offered = view.metrics;
    this.metrics = new Map([...about.metrics].filter(([name]) => offered?.includes(name) ?? true));
    const wanted = state.get("metric") || about.defaultMetric;
    const [first = ""] = this.metrics.keys();
    this.metric = offered && !this.metrics.has(wanted) ? first : wanted;
  }

  /** Takes over the answers of the drawing before, so that sorting or zooming asks nothing. */
  follow(previous: Scene | undefined): void {
    if (previous?.about === this.about) {
      this.inherited = previous.answers;
    }
  }

  /** Whether a filter narrows this view. Both its chip and the questions go by this alone. */
  obeys(flag: string): boolean {
    const metric = this.metrics.size > 0 ? this.metric : "";
    return !this.view.ignores?.includes(flag) && appliesTo(flag, metric);
  }

  /** The values of a filter. In a folder of services, most labels choose recordings instead. */
  filter(flag: string): string[] {
    return flag === "label" && this.selection ? this.about.sampleLabels : this.state.all(flag);
  }

  get isComparing(): boolean {
    return this.state.has("baseline") || this.hasOtherInput;
  }

  /** The baseline is another part of a served folder. */
  private get hasOtherInput(): boolean {
    return Boolean(this.selection?.against.length);
  }

  /**
   * The words of a question about the selection, with `flags` in place of its own. A question about
   * another metric leaves out the labels which that lacks; `metric: null` asks about all metrics.
   */
  words(kind: string, flags: Changes = {}): string[] {
    const [metric = ""] = "metric" in flags ? valuesOf(flags.metric ?? null) : [this.metric];
    const filters = FILTERS.filter(({ flag }) => this.obeys(flag) && appliesTo(flag, metric));
    const all: Changes = {
      input: this.about.input,
      metric,
      window: this.state.get("window"),
      baseline: this.state.get("baseline"),
      signatures: this.state.has("signatures"),
      ...Object.fromEntries(filters.map(({ flag }) => [flag, this.filter(flag)])),
      ...(this.hasOtherInput && { baseline: ".." }),
      ...flags,
    };
    const words = Object.entries(all).flatMap(([flag, change]) =>
      valuesOf(change).map((value) => (SWITCHES.has(flag) ? `--${flag}` : `--${flag}=${value}`)),
    );
    return [kind, ...words];
  }

  ask(kind: string, flags: Changes = {}): Promise<Answer> {
    return this.answer(this.words(kind, flags), this.selection);
  }

  /** Asks about the first side of a comparison alone. */
  askBefore(kind: string, flags: Changes = {}): Promise<Answer> {
    const words = this.words(kind, {
      ...flags,
      baseline: null,
      window: this.state.get("baseline"),
    });
    const other = this.hasOtherInput && { select: [], against: this.selection?.against ?? [] };
    return this.answer(words, other || this.selection);
  }

  private async answer(words: string[], selection?: Selection): Promise<Answer> {
    const key = JSON.stringify([words, selection]);
    const answer =
      this.inherited.get(key) ?? (await this.source.ask(words, this.signal, selection));
    this.answers.set(key, answer);
    return answer;
  }
}
