import type { State } from "./state";

/** A flag's value that selects just this name, also where --regex makes names patterns. */
export function exactName(state: State, name: string): string {
  return state.has("regex") && name ? `^${name.replace(/[\\^$.|?*+()[{]/g, "\\$&")}$` : name;
}

/** The same for a pool, whose stars stand for its threads' numbers. */
export function exactPool(state: State, name: string): string {
  return state.has("regex") ? exactName(state, name).replaceAll("\\*", ".*") : name;
}
