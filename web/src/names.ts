import type { State } from "./state";

/** The engine's name for what the input does not name. No flag selects it. */
export const UNKNOWN = "[unknown]";

/** A flag's value that selects just this name, also where --regex makes names patterns. */
export function exactName(state: State, name: string): string {
  return state.has("regex") && name ? `^${name.replace(/[\\^$.|?*+()[{]/g, "\\$&")}$` : name;
}

/** The same for a pool, whose stars stand for its threads' numbers. */
export function exactPool(state: State, name: string): string {
  return state.has("regex") ? exactName(state, name).replaceAll("\\*", ".*") : name;
}

/** The words of a command that the engine has written, without their quotes. */
export function shellWords(command: string): string[] {
  const words = command.match(/(?:'[^']*'|\\.|[^\s'\\])+/gs) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|\\(.)/gs, "$1$2"));
}
