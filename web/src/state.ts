/** All that the user has chosen. It lives in the URL's fragment, under the names of the flags. */

/** A list repeats its key, true is a flag, and null, false or "" removes the key. */
export type Changes = Record<string, string | string[] | boolean | null>;

/** A key is dropped when one that it depends on changes, unless the same step sets it. Order counts. */
const DEPENDS_ON: Record<string, string[]> = {
  pause: ["window"],
  one: ["window", "request", "slower-than"],
  until: ["service", "version"],
  step: ["until"],
  line: ["focus"],
  "frame-all": ["root", "inverted", "fold"],
  "frame-callers": ["root", "focus", "fold"],
  "frame-callees": ["root", "focus", "fold"],
};

/** What the browser keeps with each step of its history. */
interface Step {
  /** Back would leave the page. */
  isFirst?: boolean;
  gesture?: string;
}

export function valuesOf(change: Changes[string]): string[] {
  return change ? [change === true ? "on" : change].flat() : [];
}

export class State {
  private readonly parameters: URLSearchParams;

  constructor(fragment = location.hash) {
    this.parameters = new URLSearchParams(fragment.replace(/^#/, ""));
  }

  get(key: string): string {
    return this.parameters.get(key) ?? "";
  }

  all(key: string): string[] {
    return this.parameters.getAll(key);
  }

  has(key: string): boolean {
    return this.get(key) !== "";
  }

  /** The same for equal states, in whatever order their keys were set. */
  get text(): string {
    const parameters = new URLSearchParams(this.parameters);
    parameters.sort();
    return String(parameters);
  }

  /** The fragment of this state with the changes, for a link. */
  link(changes: Changes): string {
    const parameters = new URLSearchParams(this.parameters);
    parameters.delete("show"); // What to scroll to holds for one step.
    for (const [key, change] of Object.entries(changes)) {
      parameters.delete(key);
      valuesOf(change).forEach((value) => parameters.append(key, value));
    }
    const differs = (key: string) => String(parameters.getAll(key)) !== String(this.all(key));
    for (const [key, others] of Object.entries(DEPENDS_ON)) {
      if (!(key in changes) && others.some(differs)) {
        parameters.delete(key);
      }
    }
    return `#${parameters}`;
  }
}

function currentStep(): Step {
  return history.state ?? {};
}

function go(changes: Changes, replaces: boolean, step: Step): boolean {
  const state = new State();
  const link = state.link(changes);
  const differs = new State(link).text !== new State(state.link({})).text;
  if (differs) {
    history[replaces ? "replaceState" : "pushState"](step, "", link);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  return differs;
}

/** Applies the changes as a step that Back undoes. Those of one `gesture` in a row are one step. */
export function navigate(changes: Changes, gesture?: string): void {
  go(changes, gesture !== undefined && gesture === currentStep().gesture, { gesture });
}

/** Applies changes that the user did not make, and that are no step. False if they change nothing. */
export function amend(changes: Changes): boolean {
  return go(changes, true, currentStep());
}

/** Call it as the page opens. A step that is loaded again keeps its mark. */
export function markFirstStep(): void {
  history.replaceState(history.state ?? { isFirst: true }, "");
}

export function canGoBack(): boolean {
  return !currentStep().isFirst;
}
