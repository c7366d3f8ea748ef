import type { Span } from "../timeline/span";
import { element, redraw, whenSized } from "../ui/dom";
import { NS_PER_SECOND, offsetText } from "../ui/format";

const TICK_SPACING = 85;
const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const STEP_SECONDS = [
  ...[0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30],
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
];

/** In the largest unit of which the step is a multiple, as a window takes it. */
function tickLabel(time: number, step: number): string {
  const units: [string, number][] = [
    ["d", DAY],
    ["h", HOUR],
    ["m", MINUTE],
  ];
  const unit = units.find(([, seconds]) => step >= seconds);
  return unit ? `${Math.round(time / NS_PER_SECOND / unit[1])}${unit[0]}` : offsetText(time);
}

/** Round times inside the span, spaced for this width in pixels. */
export function timeTicks(span: Span, width: number): { time: number; label: string }[] {
  const least = ((span.end - span.start) / NS_PER_SECOND) * (TICK_SPACING / width);
  const step = STEP_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / DAY) * DAY;
  const stepNs = step * NS_PER_SECOND;
  const first = Math.ceil(span.start / stepNs);
  return Array.from({ length: Math.ceil(span.end / stepNs) - first }, (_, i) => {
    const time = (first + i) * stepNs;
    return { time, label: tickLabel(time, step) };
  });
}

/** A row of labels across the span, as many as its width has room for. */
export function timeAxis(span: Span, lifetime: AbortSignal): HTMLElement {
  const axis = element("div", "axis");
  whenSized(axis, lifetime, (width) => {
    const labels = timeTicks(span, width).map(({ time, label }) => {
      const tick = element("span", {}, label);
      tick.style.left = `${(100 * (time - span.start)) / (span.end - span.start)}%`;
      return tick;
    });
    redraw(axis, ...labels);
    // A label that is cut off would read as another time.
    if (axis.scrollWidth > axis.clientWidth) {
      labels.at(-1)?.remove();
    }
  });
  return axis;
}
