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
}

export const HEAP_SERIES: Series[] = [
  { key: "used", label: "Heap used", colour: "heap", style: "area" },
  { key: "committed", label: "Heap committed", colour: "quiet", style: "dashes" },
];

export const PAUSE_SERIES: Series[] = [
  { key: "length_ns", label: "GC pause", colour: "pause", style: "bars" },
  { key: "full_ns", label: "Full GC", colour: "full", style: "bars" },
];

const TLAB_SERIES: Series[] = [
  { key: "inside", label: "Inside TLAB", colour: "inside", style: "steps" },
  { key: "outside", label: "Outside TLAB", colour: "outside", style: "steps" },
];

const [TALL, SHORT] = [30, 20];

/** The lanes for which the answer to "timeline" has data. */
export function lanesOf(answer: Answer): Lane[] {
  const steps = answer.table("steps");
  const as = (measure: Measure) => (value: number) => format(value, measure);
  const one = (key: string, label: string, colour: string): Series[] => [
    { key, label, colour, style: "steps" },
  ];
  const allocation =
    peakOf(steps, TLAB_SERIES) > 0 ? TLAB_SERIES : one("allocated", "Allocation", "inside");
  const lanes: Lane[] = [
    {
      title: "CPU",
      table: steps,
      series: one("cores", "CPU", "cpu"),
      height: TALL,
      text: (cores) => `${format(cores, { unit: "number" })} cores`,
    },
    {
      title: "Allocation",
      table: steps,
      series: allocation,
      height: TALL,
      text: as({ unit: "bytes", isRate: true }),
    },
    {
      title: "Heap",
      table: answer.table("heap"),
      series: HEAP_SERIES.slice(0, 1),
      height: TALL,
      text: as({ unit: "bytes" }),
    },
    {
      title: "GC pauses",
      table: answer.table("pauses"),
      series: PAUSE_SERIES,
      height: TALL,
      text: as({ unit: "ns" }),
    },
    {
      title: "Threads",
      table: steps,
      series: one("threads", "Threads", "quiet"),
      height: SHORT,
      text: as({ unit: "count" }),
    },
  ];
  return lanes.filter(({ table, series }) =>
    table.rows.some((row) => series.some(({ key }) => !isNaN(row.number(key)))),
  );
}

/** The lane's name, and the top of its scale. */
export function laneLabel(lane: Lane): HTMLElement {
  const key = lane.series === TLAB_SERIES && [
    swatch("var(--inside)"),
    "inside ",
    swatch("var(--outside)"),
    "outside TLAB",
  ];
  const label = element(
    "div",
    "lane-label",
    element("b", {}, lane.title),
    element(
      "span",
      { className: "figure", title: "The highest value" },
      lane.text(peakOf(lane.table, lane.series)),
    ),
    key && element("small", {}, ...key),
  );
  label.style.height = `${lane.height}px`;
  return label;
}

/** The values at a time, for a tooltip. Pauses are too short to have one. */
export function valuesAt(lanes: Lane[], time: number): [Child, string][] {
  return lanes
    .filter(({ series }) => series !== PAUSE_SERIES)
    .flatMap(({ table, series, text }) =>
      series.flatMap(({ key, label, colour, style }): [Child, string][] => {
        const row =
          style === "steps"
            ? table.rows.findLast((each) => each.number("time_ns") <= time)
            : nearestRow(table.rows, time);
        const value = row?.number(key) ?? NaN;
        return isNaN(value) ? [] : [[legendEntry(label, `var(--${colour})`), text(value)]];
      }),
    );
}
