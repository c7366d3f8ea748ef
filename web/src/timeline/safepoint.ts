/** Safepoints under the pointer, from rows of the table "safepoints". */
import type { Row } from "../data/answer";
import { format, offsetText } from "../ui/format";
import { showTooltip } from "../ui/tooltip";

export function describeSafepoint(event: PointerEvent, safepoint: Row): void {
  const reach = safepoint.number("reach_ns");
  const fields: [string, string][] = [
    ["Stopped", format(safepoint.number("length_ns"), { unit: "ns" })],
    ["Of that, to reach it", isNaN(reach) ? "" : format(reach, { unit: "ns" })],
    ["Last thread to stop", safepoint.text("late_thread")],
  ];
  showTooltip(
    event,
    `Safepoint for ${safepoint.text("operation")} at ${offsetText(safepoint.number("time_ns"))}`,
    fields.filter(([, text]) => text),
  );
}
