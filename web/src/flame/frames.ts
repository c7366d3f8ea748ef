/** Where the frames of a flame graph lie, in the units of their widths. */
import type { Answer, Row } from "../data/answer";

export interface Frame {
  row: Row;
  name: string;
  brief: string;
  /** The name without a line; "" for the root. */
  method: string;
  kind: string;
  package: string;
  depth: number;
  left: number;
  width: number;
  parent?: Frame;
  children: Frame[];
}

/** The frame that holds all others. With `skipsRoot`, that is the root's child, if it has just one. */
export function framesOf(answer: Answer, skipsRoot: boolean): Frame | undefined {
  const names = answer.table("names").rows.map((row) => ({
    name: row.text("name") || "all",
    brief: row.text("brief") || "all",
    method: row.text("method"),
    kind: row.text("kind"),
    package: row.text("package"),
  }));
  const { rows } = answer.table("frames");
  const skipped = skipsRoot && rows.filter((row) => row.depth === 1).length === 1 ? 1 : 0;
  const ancestors: Frame[] = [];
  for (const row of rows.slice(skipped)) {
    const depth = row.depth - skipped;
    const parent = ancestors[depth - 1];
    const previous = parent?.children.at(-1);
    const left = previous ? previous.left + previous.width : (parent?.left ?? 0);
    const label = names[row.number("name")];
    // Spreading the label into each of many thousand frames takes several times as long.
    const frame: Frame = {
      name: label?.name ?? "",
      brief: label?.brief ?? "",
      method: label?.method ?? "",
      kind: label?.kind ?? "",
      package: label?.package ?? "",
      row,
      depth,
      left,
      width: row.number("width"),
      parent,
      children: [],
    };
    parent?.children.push(frame);
    ancestors[depth] = frame;
  }
  return ancestors[0]?.width ? ancestors[0] : undefined;
}

/** From the frame up to the root. */
export function ancestry(frame: Frame): Frame[] {
  const frames = [];
  for (let each: Frame | undefined = frame; each; each = each.parent) {
    frames.push(each);
  }
  return frames;
}

/** The frame and those below it that are at least this wide. */
export function descendants(frame: Frame, leastWidth: number): Frame[] {
  const frames = [frame];
  for (const each of frames) {
    frames.push(...each.children.filter(({ width }) => width >= leastWidth));
  }
  return frames;
}

/** Follows the names down from the root, as far as they lead. */
export function frameAt(root: Frame, path: string[]): Frame {
  let frame = root;
  for (const name of path) {
    const child = frame.children.find((each) => each.name === name);
    if (!child) {
      break;
    }
    frame = child;
  }
  return frame;
}
