/** What the timeline's lanes show. */
import { peakOf, type Series } from "../charts/plot";
import type { Answer, Measure, Table } from "../data/answer";
import { legendEntry, swatch } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { format } from "../ui/format";
import { nearestRow } from "./span";

export interface Lane {
  title: string;
  table: Table;
  series: Series[];
  height: number;
  text(value: number): string;
  /** What it shows, if the title does not say that. */
  help?: string;
  /** Under the title. */
  key?: Child[];
}

export const HEAP_SERIES: Series[] = [
  { key: "used", label: "Heap used", colour: "heap", style: "area" },
  { key: "committed", label: "Heap committed", colour: "quiet", style: "dashes" },
];

export const PAUSE_SERIES: Series[] = [
  { key: "length_ns", label: "GC pause", colour: "pause", style: "bars" },
  { key: "full_ns", label: "Full GC", colour: "full", style: "bars" },
];

export const SAFEPOINT_SERIES: Series[] = [
  { key: "length_ns", label: "Stopped", colour: "safepoint", style: "bars" },
  { key: "reach_ns", label: "Of that, to reach it", colour: "full", style: "bars" },
];

const HOLDER_COLOURS = ["blocked", "io", "pause", "heap", "load"];
const [TALL, SHORT] = [30, 18];

function stepped(key: string, label: string, colour: string, isStacked = false): Series {
  return { key, label, colour, style: "steps", isStacked };
}

function textAs(measure: Measure, word = ""): Lane["text"] {
  return (value) => `${format(value, measure)} ${word}`.trim();
}

function allocationLane(table: Table): Lane {
  const placed = [
    stepped("inside", "Inside TLAB", "inside", true),
    stepped("outside", "Outside TLAB", "outside", true),
  ];
  const rest = stepped("unplaced", "TLAB not known", "load", true);
  const isPlaced = peakOf(table, placed) > 0;
  return {
    title: "Allocation",
    table,
    series: isPlaced
      ? [...placed, ...(peakOf(table, [rest]) > 0 ? [rest] : [])]
      : [stepped(rest.key, "Allocation", "inside")],
    height: TALL,
    text: textAs({ unit: "bytes", isRate: true }),
    key: isPlaced
      ? [swatch("var(--inside)"), "inside ", swatch("var(--outside)"), "outside TLAB"]
      : undefined,
  };
}

/** Each is shown only if it has happened. */
function stallLanes(answer: Answer): Lane[] {
  const holders = answer.table("holders");
  const lanes: Lane[] = [
    {
      title: "Safepoints",
      help: "The longest stops of the JVM. The red part went on waiting for the last thread.",
      table: answer.table("safepoints"),
      series: SAFEPOINT_SERIES,
      height: SHORT,
      text: textAs({ unit: "ns" }),
    },
    {
      title: "Lock waits",
      help: "How many threads waited for a lock, with a colour for each holder",
      table: holders,
      series: holders.columns
        .slice(1)
        .map(({ key, title }, index) =>
          stepped(key ?? "", `Lock held by ${title}`, HOLDER_COLOURS[index] ?? "load", true),
        ),
      height: SHORT,
      text: textAs({ unit: "number" }, "threads"),
    },
    {
      title: "Throttled",
      help: "The share of its periods in which the container ran into its CPU limit",
      table: answer.table("throttling"),
      series: [stepped("percent", "Throttled periods", "full")],
      height: SHORT,
      text: textAs({ unit: "percent" }),
    },
  ];
  return lanes.filter(({ table, series }) => peakOf(table, series) > 0);
}

/** The lanes for which the answer to "timeline" has data. */
export function lanesOf(answer: Answer): Lane[] {
  const steps = answer.table("steps");
  const lanes: Lane[] = [
    {
      title: "CPU",
      table: steps,
      series: [stepped("cores", "CPU", "cpu")],
      height: TALL,
      text: textAs({ unit: "number" }, "cores"),
    },
    allocationLane(steps),
    {
      title: "Heap",
      table: answer.table("heap"),
      series: HEAP_SERIES.slice(0, 1),
      height: TALL,
      text: textAs({ unit: "bytes" }),
    },
    {
      title: "GC pauses",
      table: answer.table("pauses"),
      series: PAUSE_SERIES,
      height: TALL,
      text: textAs({ unit: "ns" }),
    },
    ...stallLanes(answer),
    {
      title: "Threads",
      table: steps,
      series: [stepped("threads", "Threads", "quiet")],
      height: SHORT,
      text: textAs({ unit: "count" }),
    },
  ];
  return lanes.filter(({ table, series }) =>
    table.rows.some((row) => series.some(({ key }) => !isNaN(row.number(key)))),
  );
}

/** The lane's name, and the top of its scale. */
export function laneLabel(lane: Lane): HTMLElement {
  const label = element(
    "div",
    "lane-label",
    element("b", { title: lane.help ?? "" }, lane.title),
    element(
      "span",
      { className: "figure", title: "The highest value" },
      lane.text(peakOf(lane.table, lane.series)),
    ),
    lane.key && element("small", {}, ...lane.key),
  );
  label.dataset.label = lane.title;
  label.style.height = `${lane.height}px`;
  return label;
}

/** The values at a time, for a tooltip. What is drawn as a bar is too short to have one. */
export function valuesAt(
  lanes: Pick<Lane, "table" | "series" | "text">[],
  time: number,
): [Child, string][] {
  return lanes.flatMap(({ table, series, text }) =>
    series.flatMap(({ key, label, colour, style, isStacked }): [Child, string][] => {
      const row =
        style === "steps"
          ? table.rows.findLast((each) => each.number("time_ns") <= time)
          : nearestRow(table.rows, time);
      const value = row?.number(key) ?? NaN;
      const isShown = style !== "bars" && !isNaN(value) && !(isStacked && value === 0);
      return isShown ? [[legendEntry(label, `var(--${colour})`), text(value)]] : [];
    }),
  );
}
