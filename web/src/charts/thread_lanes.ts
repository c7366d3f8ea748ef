/** One lane for each thread: its load over time, above its states or the causes of its time. */
import { type Answer, measureOf, type Row } from "../data/answer";
import { exactName, UNKNOWN } from "../names";
import type { Scene } from "../scene";
import { legend, legendEntry } from "../ui/controls";
import { type Child, element, prepareCanvas, themeColour, whenSized } from "../ui/dom";
import { format, offsetText } from "../ui/format";
import { hideTooltip, showTooltip } from "../ui/tooltip";
import { timeAxis } from "./ticks";

/** Colours of the theme by a cell's columns, from the top down. */
type Parts = Record<string, string>;

const STATES: Parts = {
  blocked: "blocked",
  running: "running",
  io: "io",
  waiting: "waiting",
  parked: "parked",
  sleeping: "sleeping",
  unknown: "unknown",
};
const CAUSES: Parts = {
  lock: "blocked",
  gc: "pause",
  safepoint: "safepoint",
  runnable: "heap",
  cpu: "running",
  io: "io",
  wait: "parked",
  sleep: "sleeping",
  unknown: "unknown",
};
const LOAD_HEIGHT = 13;
const STATE_HEIGHT = 10;

interface Scale {
  start: number;
  end: number;
  step: number;
  peakLoad: number;
  parts: string[];
}

function drawLane(
  canvas: HTMLCanvasElement,
  width: number,
  cells: Row[],
  scale: Scale,
  colours: Map<string, string>,
): void {
  const context = prepareCanvas(canvas, width, LOAD_HEIGHT + STATE_HEIGHT);
  const edge = (index: number) =>
    Math.round((width * index * scale.step) / (scale.end - scale.start));
  // One path for each colour is much quicker than a fill for each cell.
  const paint = (name: string, bar: (cell: Row, index: number) => [number, number]) => {
    context.beginPath();
    cells.forEach((cell, index) => {
      const [top, height] = bar(cell, index);
      if (height > 0) {
        context.rect(edge(index), top, edge(index + 1) - edge(index), height);
      }
    });
    context.fillStyle = colours.get(name) ?? "";
    context.fill();
  };
  paint("load", (cell) => {
    const height = (LOAD_HEIGHT * cell.number("load")) / scale.peakLoad;
    return [LOAD_HEIGHT - height, height];
  });
  const observed = cells.map((cell) =>
    scale.parts.reduce((sum, part) => sum + cell.number(part), 0),
  );
  const tops = cells.map(() => LOAD_HEIGHT);
  for (const part of scale.parts) {
    paint(part, (cell, index) => {
      const height = (STATE_HEIGHT * cell.number(part)) / (observed[index] || 1);
      const top = tops[index] ?? LOAD_HEIGHT;
      tops[index] = top + height;
      return [top, height];
    });
  }
}

export function threadLanes(answer: Answer, scene: Scene, lifetime: AbortSignal): Child[] {
  const [lanes, cells, record] = [answer.table("lanes"), answer.table("cells"), answer.record()];
  const measure = measureOf(lanes, "total");
  const metricTitle = scene.about.metrics.get(scene.metric) ?? scene.metric;
  const parts = cells.columns.some(({ key }) => key === "runnable") ? CAUSES : STATES;
  const scale: Scale = {
    start: record.number("start_ns"),
    end: record.number("end_ns"),
    step: record.number("step_ns"),
    peakLoad: cells.rows.reduce((peak, cell) => Math.max(peak, cell.number("load")), 1),
    parts: Object.keys(parts),
  };
  const colours = new Map(
    Object.entries({ load: "load", ...parts }).map(([key, name]) => [key, themeColour(name)]),
  );
  const stepCount = cells.rows.length / lanes.rows.length;

  const describe = (event: PointerEvent, name: string, own: Row[], width: number) => {
    const index = Math.floor(((event.offsetX / width) * (scale.end - scale.start)) / scale.step);
    const cell = own[index];
    const start = scale.start + index * scale.step;
    const times = scale.parts
      .filter((part) => cell?.number(part))
      .map((part): [Child, string] => [
        legendEntry(part, `var(--${parts[part]})`),
        format(cell?.number(part), { unit: "ns" }),
      ]);
    const time = `${offsetText(start)}..${offsetText(start + scale.step)}`;
    showTooltip(event, name, [
      ["Time", time],
      [metricTitle, format(cell?.number("load"), measure)],
      ...times,
    ]);
  };
  const lane = (row: Row, index: number) => {
    const name = row.text("name");
    const own = cells.rows.slice(index * stepCount, (index + 1) * stepCount);
    const canvas = element("canvas", {
      role: "img",
      ariaLabel: `Load and states of ${name}`,
      height: LOAD_HEIGHT + STATE_HEIGHT,
    });
    canvas.style.height = `${canvas.height}px`;
    whenSized(canvas, lifetime, (width) => drawLane(canvas, width, own, scale, colours));
    canvas.onpointermove = (event) => describe(event, name, own, canvas.clientWidth);
    canvas.onpointerleave = hideTooltip;
    const link = element(
      "a",
      name === UNKNOWN
        ? {}
        : {
            href: scene.state.link({ thread: exactName(scene.state, name) }),
            title: `${name}\nShow only this thread`,
          },
      name,
    );
    return [link, element("span", "figure", format(row.number("total"), measure)), canvas];
  };
  const seen = scale.parts.filter((part) => cells.rows.some((cell) => cell.number(part) > 0));
  return [
    legend([
      [metricTitle, "var(--load)"],
      ...seen.map((part): [string, string] => [part, `var(--${parts[part]})`]),
    ]),
    element(
      "div",
      "thread-lanes",
      element("span"),
      element("span"),
      timeAxis(scale, lifetime),
      ...lanes.rows.flatMap(lane),
    ),
  ];
}
