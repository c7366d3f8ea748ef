/** All that the user has chosen. It lives in the URL's fragment, under the names of the flags. */

/** A list repeats its key, true is a flag, and null, false or "" removes the key. */
export type Changes = Record<string, string | string[] | boolean | null>;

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

  /** The fragment of this state with the changes, for a link. */
  link(changes: Changes): string {
    const parameters = new URLSearchParams(this.parameters);
    for (const [key, change] of Object.entries(changes)) {
      parameters.delete(key);
      valuesOf(change).forEach((value) => parameters.append(key, value));
    }
    return `#${parameters}`;
  }
}

/** Applies the changes, as a step that Back undoes unless it `replaces` the current one. */
export function navigate(changes: Changes, replaces = false): void {
  const link = new State().link(changes);
  if (link !== (location.hash || "#")) {
    history[replaces ? "replaceState" : "pushState"](null, "", link);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
}
