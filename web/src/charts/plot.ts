/** Time series, drawn by uPlot. */
import uPlot from "uplot";
import type { Measure, Table } from "../data/answer";
import { type Child, element, themeColour, whenSized } from "../ui/dom";
import { format } from "../ui/format";
import { hideTooltip } from "../ui/tooltip";
import type { Span } from "../timeline/span";
import { timeTicks } from "./ticks";

export interface Series {
  key: string;
  label: string;
  /** A colour of the theme. */
  colour: string;
  style: "area" | "steps" | "line" | "dashes" | "bars";
}

export interface Plot {
  /** Its column "time_ns" is the x axis. */
  table: Table;
  series: Series[];
  span: Span;
  height: number;
  /** Without it there are no axes. */
  measure?: Measure;
  label?: (time: number) => string;
}

const Y_AXIS_WIDTH = 70;
const HEADROOM = 1.08;
const FILL_OPACITY = "40";
const BAR_WIDTH = 3;

function seriesOf({ colour, style }: Series): uPlot.Series {
  const stroke = themeColour(colour);
  const common = { stroke, width: 1.25, points: { show: false } };
  const styles: Record<Series["style"], uPlot.Series> = {
    area: { fill: stroke + FILL_OPACITY },
    steps: { fill: stroke + FILL_OPACITY, paths: uPlot.paths.stepped?.({ align: 1 }) },
    line: { width: 2, points: { show: true, size: 4, fill: stroke } },
    dashes: { dash: [4, 3], spanGaps: true, paths: uPlot.paths.stepped?.({ align: 1 }) },
    bars: {
      width: 0,
      fill: stroke,
      paths: uPlot.paths.bars?.({ size: [1, BAR_WIDTH, BAR_WIDTH] }),
    },
  };
  return { ...common, ...styles[style] };
}

function axesOf({ measure, span, label }: Plot): uPlot.Axis[] {
  if (!measure) {
    return [{ show: false }, { show: false }];
  }
  const grid = { stroke: themeColour("line"), width: 1 };
  const common = {
    stroke: themeColour("quiet"),
    font: `11px ${themeColour("sans")}`,
    grid,
    ticks: { show: false },
  };
  const ticks = (plot: uPlot) => timeTicks(span, plot.width);
  return [
    {
      ...common,
      size: 24,
      splits: (plot) => ticks(plot).map(({ time }) => time),
      values: (plot) => ticks(plot).map((tick) => label?.(tick.time) ?? tick.label),
    },
    {
      ...common,
      size: Y_AXIS_WIDTH,
      values: (_, values) => values.map((value) => format(value, measure)),
    },
  ];
}

/** The largest value of the series, or 0. */
export function peakOf(table: Table, series: Series[]): number {
  return table.rows.reduce(
    (peak, row) => Math.max(peak, ...series.map(({ key }) => row.number(key) || 0)),
    0,
  );
}

/** Draws into `parent` at its width, until `signal`. */
export function drawPlot(parent: HTMLElement, plot: Plot, signal: AbortSignal): void {
  const { table, series, span, height } = plot;
  const times = table.rows.map((row) => row.number("time_ns"));
  const values = series.map(({ key }) =>
    table.rows.map((row) => (isNaN(row.number(key)) ? null : row.number(key))),
  );
  if (series.some(({ style }) => style === "steps")) {
    times.push(span.end);
    values.forEach((list) => list.push(list.at(-1) ?? null));
  }
  let chart: uPlot | undefined;
  parent.style.height = `${height}px`;
  whenSized(parent, signal, (width) => {
    chart?.destroy();
    const options: uPlot.Options = {
      width,
      height,
      padding: [plot.measure ? 8 : 0, 0, 0, 0],
      cursor: { show: false },
      legend: { show: false },
      scales: {
        x: { time: false, range: [span.start, span.end] },
        y: { range: [0, peakOf(table, series) * HEADROOM || 1] },
      },
      axes: axesOf(plot),
      series: [{}, ...series.map(seriesOf)],
    };
    chart = new uPlot(options, [times, ...values], parent);
  });
  signal.addEventListener("abort", () => chart?.destroy());
}

/** A layer for the pointer over plots with axes that show `span`, and the time at an event on it. */
export function plotOverlay(
  id: string,
  span: Span,
  ...marks: Child[]
): { overlay: HTMLElement; timeOf: (event: MouseEvent) => number } {
  const overlay = element("div", { id, onpointerleave: hideTooltip }, ...marks);
  overlay.style.left = `${Y_AXIS_WIDTH}px`;
  const timeOf = (event: MouseEvent) => {
    const { left, width } = overlay.getBoundingClientRect();
    return span.start + ((event.clientX - left) / width) * (span.end - span.start);
  };
  return { overlay, timeOf };
}
