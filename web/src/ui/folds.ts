/** The folds that the user has opened. The state has each as "open=TABLE:KEY". */
import type { State } from "../state";

/** The keys of a table's open folds, for its question's --open. */
export function openFolds(state: State, table: string): string[] {
  return state
    .all("open")
    .filter((fold) => fold.startsWith(`${table}:`))
    .map((fold) => fold.slice(table.length + 1));
}

export function foldLink(state: State, table: string, key: string): string {
  return state.link({ open: [...new Set([...state.all("open"), `${table}:${key}`])] });
}
