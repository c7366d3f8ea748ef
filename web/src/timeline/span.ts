import type { Row } from "../data/answer";
import type { Changes } from "../state";
import { NS_PER_MILLISECOND, offsetText } from "../ui/format";

/** In nanoseconds from the input's start. */
export interface Span {
  start: number;
  end: number;
}

/** From a row with start_ns and end_ns; undefined if it has none. */
export function spanOf(row: Row): Span | undefined {
  const span = { start: row.number("start_ns"), end: row.number("end_ns") };
  return span.end > span.start ? span : undefined;
}

export function spanText({ start, end }: Span): string {
  return `${offsetText(start)}..${offsetText(end)}`;
}

/** The time at this fraction of the span, as round as a pixel of `width` allows. */
export function timeAt(span: Span, fraction: number, width: number): number {
  const length = span.end - span.start;
  const grain = Math.max(NS_PER_MILLISECOND, 10 ** Math.floor(Math.log10((2 * length) / width)));
  const time = Math.round((span.start + fraction * length) / grain) * grain;
  return Math.min(span.end, Math.max(span.start, time));
}

/** Puts the element over the part of its parent, which shows `whole`, that `span` covers. */
export function place(target: HTMLElement, span: Span | undefined, whole: Span): void {
  const percent = (time: number) =>
    Math.min(100, Math.max(0, (100 * (time - whole.start)) / (whole.end - whole.start)));
  target.hidden = !span || span.end <= whole.start || span.start >= whole.end;
  if (span) {
    target.style.left = `${percent(span.start)}%`;
    target.style.width = `${percent(span.end) - percent(span.start)}%`;
  }
}

/** Compares two windows, the earlier as the baseline. */
export function comparisonOf(first: Span, second: Span): Changes {
  const [before, after] = first.start <= second.start ? [first, second] : [second, first];
  return { baseline: spanText(before), window: spanText(after) };
}

/** The row whose time_ns is nearest. */
export function nearestRow(rows: Row[], time: number): Row | undefined {
  const distance = (row: Row) => Math.abs(row.number("time_ns") - time);
  return rows.reduce(
    (best, row) => (best && distance(best) <= distance(row) ? best : row),
    rows[0],
  );
}
