/** What was chosen for some recordings, and cannot be asked of those that are selected now. */
import { FILTERS } from "../filters";
import { exactName } from "../names";
import { Scene } from "../scene";
import { type Changes, State } from "../state";
import { sentence } from "../ui/format";
import type { Fleet } from "./fleet";
import { aboutOf, type Source } from "./source";

export interface Removal {
  changes: Changes;
  /** Sentences that say what is removed, and why. */
  notes: string[];
}

/** The keys whose values the engine looks up in the recordings. */
const NAMES = [...FILTERS.filter(({ prompt }) => prompt).map(({ flag }) => flag), "focus"];

/** What to give up if no recording fits, the least first. */
const RETREATS: [string, Changes][] = [
  ["The comparison", { against: null }],
  ["The chosen time", { since: null, until: null }],
  ["The label", { label: null }],
  ["The choice of time and label", { against: null, since: null, until: null, label: null }],
];

export class Refusals {
  constructor(
    private readonly source: Source,
    private readonly fleet?: Fleet,
  ) {}

  /** Whether a name that one state could use may be unknown in the other. */
  mayDiffer(first: State, second: State): boolean {
    const basis = (state: State) =>
      JSON.stringify([this.fleet?.selection(state), state.has("regex"), state.has("signatures")]);
    return basis(first) !== basis(second);
  }

  /** Removes nothing if that would not help, as when the server is gone. */
  async find(state: State, signal: AbortSignal): Promise<Removal> {
    const reason = await this.reason(state, signal);
    if (!reason) {
      return this.unknownNames(state, signal);
    }
    for (const [subject, changes] of RETREATS) {
      const rest = new State(state.link(changes));
      if (!(await this.reason(rest, signal))) {
        const names = await this.unknownNames(rest, signal);
        return {
          changes: { ...changes, ...names.changes },
          notes: [`${subject} was removed. ${reason}`, ...names.notes],
        };
      }
    }
    return { changes: {}, notes: [] };
  }

  private async unknownNames(state: State, signal: AbortSignal): Promise<Removal> {
    const changes: Record<string, string[]> = {};
    const notes: string[] = [];
    for (const key of NAMES) {
      for (const value of state.all(key)) {
        const name = key === "focus" ? exactName(state, value) : value;
        const reason = await this.reason(state, signal, { [key]: name });
        if (reason) {
          changes[key] = (changes[key] ?? state.all(key)).filter((each) => each !== value);
          notes.push(`“${key} ${value}” was removed. ${reason}`);
        }
      }
    }
    return { changes, notes };
  }

  /** Why the state's recordings cannot be asked about with these names alone, or "". */
  private async reason(state: State, signal: AbortSignal, names: Changes = {}): Promise<string> {
    const selection = this.fleet?.selection(state);
    const none = Object.fromEntries([...NAMES, "metric", "window"].map((key) => [key, null]));
    try {
      const about = aboutOf(await this.source.fixed("about", selection));
      const scene = new Scene(this.source, about, state, signal, {}, selection);
      await scene.ask("windows", { ...none, ...names });
      return "";
    } catch (error) {
      return sentence((error as Error).message);
    }
  }
}
