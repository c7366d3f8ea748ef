/** The rows of a flat table or a tree, with what the user has opened and sorted. */
import type { Column, Row } from "../data/answer";

export interface Item {
  row: Row;
  /** The names from the top down, which outlast a change of the selection. */
  path: string;
  parent?: Item;
  children: Item[];
  /** It, or something under it, has the searched text. */
  holdsMatch: boolean;
}

const [FNV_START, FNV_PRIME] = [2166136261, 16777619];

export interface Sorting {
  column: number;
  direction: 1 | -1;
}

/** As the address has it: "name", or "-self" for the largest first. */
export function sortingText({ key, title }: Column, direction: number): string {
  return `${direction < 0 ? "-" : ""}${key ?? title}`;
}

export function sortingOf(text: string, columns: Column[]): Sorting | undefined {
  const direction = text.startsWith("-") ? -1 : 1;
  const column = columns.findIndex((each) => sortingText(each, direction) === text);
  return text && column >= 0 ? { column, direction } : undefined;
}

export function matches(name: string, search: string): boolean {
  return search !== "" && name.toLowerCase().includes(search.toLowerCase());
}

/** Whether the row's name, or a line of text under it, has the searched text. */
export function rowMatches(row: Row, search: string): boolean {
  return row.columns.some(
    ({ key, hasOwnLine }, index) =>
      (key === "name" || hasOwnLine) && matches(String(row.cells[index] ?? ""), search),
  );
}

/** Whether the row stands for several that are left out, as "[30 more]" does. */
export function isFold(row: Row): boolean {
  return /^\[[\d,]+ (more|idle)\]$/.test(row.text("name"));
}

/** The key of the fold among the item's children, as analyzer/engine/stats/unfolding.h has it. */
export function foldKey(item: Item | undefined): string {
  const bytes = new TextEncoder().encode(item?.path ?? "");
  return String(bytes.reduce((key, byte) => Math.imul(key ^ byte, FNV_PRIME), FNV_START) >>> 0);
}

export function outlineOf(rows: Row[], search: string): Item[] {
  const top: Item[] = [];
  const ancestors: Item[] = [];
  for (const row of rows) {
    ancestors.length = Math.min(ancestors.length, row.depth);
    const parent = ancestors.at(-1);
    const item = {
      row,
      path: `${parent?.path ?? ""}\n${row.text("name")}`,
      parent,
      children: [],
      holdsMatch: false,
    };
    (parent?.children ?? top).push(item);
    ancestors.push(item);
    if (!isFold(row) && rowMatches(row, search)) {
      ancestors.forEach((each) => (each.holdsMatch = true));
    }
  }
  return top;
}

/** Unknown cells come last either way, and folds after them. */
export function sorted(items: Item[], sorting: Sorting | undefined): Item[] {
  if (!sorting) {
    return items;
  }
  const { column, direction } = sorting;
  return items.toSorted((first, second) => {
    if (isFold(first.row) !== isFold(second.row)) {
      return isFold(first.row) ? 1 : -1;
    }
    const [left, right] = [first.row.cells[column], second.row.cells[column]];
    if (typeof left === "number" && typeof right === "number") {
      return isNaN(left) || isNaN(right)
        ? Number(isNaN(left)) - Number(isNaN(right))
        : direction * (left - right);
    }
    return (
      direction * String(left ?? "").localeCompare(String(right ?? ""), "en", { numeric: true })
    );
  });
}

/** Moves the item with this name to the front. */
export function withFirst(items: Item[], name = ""): Item[] {
  const first = name && items.find(({ row }) => row.text("name") === name);
  return first ? [first, ...items.filter((item) => item !== first)] : items;
}

/** The paths along the first children, as far as `most` levels down. */
export function mainPath(items: Item[], most: number): Set<string> {
  const paths = new Set<string>();
  for (let item = items[0]; item && paths.size < most; item = item.children[0]) {
    paths.add(item.path);
  }
  return paths;
}
