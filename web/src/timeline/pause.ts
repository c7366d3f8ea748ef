/** GC pauses under the pointer, from rows of the table "pauses". */
import type { Row } from "../data/answer";
import { format, NS_PER_SECOND, offsetText } from "../ui/format";
import { showTooltip } from "../ui/tooltip";
import type { Span } from "./span";

const REACH_PIXELS = 5;

/** The pause that a pointer at `time` means: the longest within a few pixels. */
export function pauseAt(pauses: Row[], time: number, span: Span, width: number): Row | undefined {
  const reach = (REACH_PIXELS * (span.end - span.start)) / width;
  return pauses
    .filter((row) => Math.abs(row.number("time_ns") - time) <= reach)
    .sort((first, second) => second.number("length_ns") - first.number("length_ns"))[0];
}

/** A time inside the pause, to the nanosecond, since two pauses may start in one millisecond. */
export function pauseText(pause: Row): string {
  return `${((pause.number("time_ns") + pause.number("length_ns") / 2) / NS_PER_SECOND).toFixed(9)}s`;
}

export function describePause(event: PointerEvent, pause: Row): void {
  const length = format(pause.number("length_ns"), { unit: "ns" });
  const title = `${pause.text("kind")} pause at ${offsetText(pause.number("time_ns"))}`;
  showTooltip(event, title, [["Length", length]], "Click to explain it");
}
