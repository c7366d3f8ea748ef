/** One request from its start to its end: a lane for each kind of event that it has. */
import type { Row, Table } from "../data/answer";
import { place } from "../timeline/span";
import { legend } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { format } from "../ui/format";
import { hideTooltip, showTooltip } from "../ui/tooltip";

/** A lane without a colour has that of each event's thread state. */
const LANES = [
  { kind: "wall", title: "Wall samples" },
  { kind: "lock", title: "Lock waits", colour: "blocked" },
  { kind: "gc", title: "GC pauses", colour: "pause" },
  { kind: "cpu", title: "CPU samples", colour: "cpu" },
  { kind: "alloc", title: "Allocation samples", colour: "inside" },
];
const STATES = ["running", "blocked", "io", "waiting", "parked", "sleeping"];
const AXIS_FRACTIONS = [0, 0.25, 0.5, 0.75];

const timeText = (nanoseconds: number) => format(nanoseconds, { unit: "ns" });

function stateOf(event: Row): string {
  return STATES.find((state) => state === event.text("state")) ?? "unknown";
}

function bar(event: Row, length: number, title: string, colour = stateOf(event)): HTMLElement {
  const [start, end] = [event.number("start_ns"), event.number("end_ns")];
  const fields: [string, string][] = [
    ["At", timeText(start)],
    ["For", end > start ? timeText(end - start) : ""],
    ["State", event.text("state")],
    [event.text("kind") === "gc" ? "Cause" : "Own code", event.text("name")],
    ["Method", event.text("method")],
  ];
  const known = fields.filter(([, text]) => text);
  const made = element("i", {
    role: "img",
    ariaLabel: known.map((field) => field.join(" ")).join(", "),
    onpointermove: (pointer) => showTooltip(pointer, title, known),
    onpointerleave: hideTooltip,
  });
  made.style.background = `var(--${colour})`;
  place(made, { start, end }, { start: 0, end: length });
  // A moment at the request's very start or end is still a part of it.
  made.hidden = false;
  return made;
}

/** From the "events" of the answer to "request". Nothing if there are none. */
export function requestLanes({ rows }: Table, length: number): Child[] {
  const eventsOf = (kind: string) => rows.filter((event) => event.text("kind") === kind);
  const lanes = LANES.filter(({ kind }) => eventsOf(kind).length > 0).flatMap(
    ({ kind, title, colour }) => {
      const bars = eventsOf(kind).map((event) => bar(event, length, title, colour));
      const lane = element("div", "stage", ...bars);
      lane.dataset.kind = kind;
      return [element("span", {}, title), lane];
    },
  );
  const ticks = AXIS_FRACTIONS.map((fraction) => {
    const tick = element("span", {}, timeText(fraction * length));
    tick.style.left = `${100 * fraction}%`;
    return tick;
  });
  const states = new Set(eventsOf("wall").map(stateOf));
  return lanes.length > 0
    ? [
        element(
          "div",
          "request-lanes",
          ...lanes,
          element("span"),
          element("div", "axis", ...ticks),
        ),
        legend([...states].map((state) => [state, `var(--${state})`])),
      ]
    : [];
}
