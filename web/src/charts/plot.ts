/** Time series, drawn by uPlot. */
import uPlot from "uplot";
import type { Measure, Row, Table } from "../data/answer";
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
  style: "area" | "steps" | "line" | "outline" | "dashes" | "bars";
  /** It lies on top of the stacked series before it. Those come first in a list. */
  isStacked?: boolean;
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
const STACKED_OPACITY = "c0";
const BAR_WIDTH = 3;

function seriesOf({ colour, style, isStacked }: Series): uPlot.Series {
  const stroke = themeColour(colour);
  // The line of an empty part would hide that of the part below it.
  const common = { stroke, width: isStacked ? 0 : 1.25, points: { show: false } };
  const fill = stroke + (isStacked ? STACKED_OPACITY : FILL_OPACITY);
  const styles: Record<Series["style"], uPlot.Series> = {
    area: { fill },
    steps: { fill, paths: uPlot.paths.stepped?.({ align: 1 }) },
    line: { width: 2, points: { show: true, size: 4, fill: stroke } },
    outline: {},
    dashes: { dash: [4, 3], paths: uPlot.paths.stepped?.({ align: 1 }) },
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
  const ticks = (plot: uPlot) => timeTicks(span, plot.width - Y_AXIS_WIDTH);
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

/** How high each series reaches in a row; null where it has no value. */
function heightsOf(row: Row, series: Series[]): (number | null)[] {
  const hasStack = series.some(({ key, isStacked }) => isStacked && !isNaN(row.number(key)));
  let top = 0;
  return series.map(({ key, isStacked }) => {
    const value = row.number(key);
    if (isStacked && hasStack) {
      return (top += value || 0);
    }
    return isNaN(value) ? null : value;
  });
}

/** The greatest height that the series reach, or 0. */
export function peakOf(table: Table, series: Series[]): number {
  return table.rows.reduce(
    (peak, row) => Math.max(peak, ...heightsOf(row, series).map((height) => height ?? 0)),
    0,
  );
}

/** The times, and the heights of each series. A step lasts until the next one, even an empty one. */
function dataOf({ table, series, span }: Plot): uPlot.AlignedData {
  const points = table.rows.map((row) => ({
    time: row.number("time_ns"),
    heights: heightsOf(row, series),
  }));
  const hasSteps = series.some(({ style }) => style === "steps");
  const all = points.flatMap((point, index) => {
    const next = points[index + 1];
    const endsRun = hasSteps && (!next || next.heights.every((height) => height === null));
    return endsRun ? [point, { ...point, time: next?.time ?? span.end }] : [point];
  });
  return [
    all.map(({ time }) => time),
    ...series.map((_, index) => all.map(({ heights }) => heights[index])),
  ];
}

/** Each stacked series is filled only down to the one before it. uPlot counts them from 1. */
function bandsOf(series: Series[]): uPlot.Band[] {
  return series.flatMap(({ isStacked }, index): uPlot.Band[] =>
    isStacked && index > 0 ? [{ series: [index + 1, index] }] : [],
  );
}

/** Draws into `parent` at its width, until `signal`. */
export function drawPlot(parent: HTMLElement, plot: Plot, signal: AbortSignal): void {
  const { table, series, span, height } = plot;
  const data = dataOf(plot);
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
      bands: bandsOf(series),
    };
    chart = new uPlot(options, data, parent);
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
