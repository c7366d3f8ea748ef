/** Requests by their end and their latency. A drag selects those above its lower edge. */
import type { Answer } from "../data/answer";
import { type Changes, navigate, State } from "../state";
import { place, type Span, spanOf, spanText } from "../timeline/span";
import { element, prepareCanvas, themeColour, whenSized } from "../ui/dom";
import { format } from "../ui/format";
import { hideTooltip, showTooltip } from "../ui/tooltip";
import { timeAxis } from "./ticks";

const HEIGHT = 170;
const LABEL_SPACING = 15;
/** A drag that goes less far sideways, and further up or down, selects no window. */
const UPRIGHT_PIXELS = 8;
/** The opacity of a cell with one request. The slow ones are few, and must be seen. */
const FAINTEST = 0.35;

interface Place {
  step: number;
  band: number;
}

interface Cell extends Place {
  count: number;
}

/** The requests that ended in the span, and took longer than `above` nanoseconds. */
export interface Slowness {
  span?: Span;
  above: number;
}

/** A round time as --slower-than takes it. */
function latencyText(nanoseconds: number): string {
  const units = ["ns", "us", "ms", "s"];
  const power = Math.max(
    0,
    units.findLastIndex((_, index) => nanoseconds >= 1000 ** index),
  );
  return `${nanoseconds / 1000 ** power}${units[power]}`;
}

function countText(count: number): string {
  return count > 0 && count < 0.95 ? "under 1" : format(Math.round(count), { unit: "count" });
}

class HeatMap {
  private readonly box = element("div", "selection window");
  private readonly picker = element("div", { id: "heat-picker" }, this.box);
  private readonly cells: Cell[];
  /** Band N holds the times above edge N, up to the next edge. */
  private readonly edges: number[];
  private readonly bandCount: number;
  private readonly stepLength: number;
  private anchor?: PointerEvent;

  constructor(
    answer: Answer,
    private readonly whole: Span,
    private readonly selected: Slowness,
  ) {
    const bands = answer.table("bands").rows;
    this.bandCount = bands.length;
    this.edges = [bands[0]?.number("above_ns") ?? 0, ...bands.map((row) => row.number("up_to_ns"))];
    this.stepLength = answer.record().number("step_ns");
    this.cells = answer.table("cells").rows.map((row) => ({
      step: row.number("step"),
      band: row.number("band"),
      count: row.number("count"),
    }));
    this.listen();
    this.mark(selected);
  }

  view(lifetime: AbortSignal): HTMLElement {
    const canvas = element("canvas", { role: "img", ariaLabel: "Requests by time and latency" });
    canvas.style.height = `${HEIGHT}px`;
    whenSized(canvas, lifetime, (width) => this.draw(prepareCanvas(canvas, width, HEIGHT), width));
    return element(
      "div",
      "heat-map",
      this.latencyAxis(),
      element("div", "stage", canvas, this.picker),
      element("span"),
      timeAxis(this.whole, lifetime),
    );
  }

  private listen(): void {
    const { picker } = this;
    const stop = () => {
      this.anchor = undefined;
      this.mark(this.selected);
    };
    picker.onpointerdown = (event) => {
      if (event.button === 0) {
        this.anchor = event;
        picker.setPointerCapture(event.pointerId);
      }
    };
    picker.onpointermove = (event) =>
      this.anchor ? this.preview(event, this.dragged(this.anchor, event)) : this.describe(event);
    picker.onpointerup = (event) => {
      const changes = this.anchor && this.changesFor(this.dragged(this.anchor, event));
      stop();
      return changes && navigate(changes);
    };
    picker.onpointercancel = stop;
    picker.onpointerleave = hideTooltip;
  }

  private edge(band: number): number {
    return this.edges[band] ?? Infinity;
  }

  private spanOfSteps(first: number, last: number): Span {
    const { start, end } = this.whole;
    return {
      start: start + first * this.stepLength,
      end: Math.min(end, start + (last + 1) * this.stepLength),
    };
  }

  private draw(context: CanvasRenderingContext2D, width: number): void {
    const { start, end } = this.whole;
    const x = (step: number) => Math.round((width * step * this.stepLength) / (end - start));
    const y = (band: number) => Math.round(HEIGHT * (1 - band / this.bandCount));
    const most = this.cells.reduce((peak, { count }) => Math.max(peak, count), 2);
    context.fillStyle = themeColour("outside");
    for (const { step, band, count } of this.cells) {
      context.globalAlpha =
        count < 1
          ? FAINTEST * Math.sqrt(count)
          : FAINTEST + ((1 - FAINTEST) * Math.log(count)) / Math.log(most);
      context.fillRect(x(step), y(band + 1), x(step + 1) - x(step), y(band) - y(band + 1));
    }
  }

  /** Labels every edge if there is room, or else the roundest ones. */
  private latencyAxis(): HTMLElement {
    const room = HEIGHT / this.bandCount / LABEL_SPACING;
    const wanted = room >= 1 ? /./ : room >= 1 / 3 ? /^[125]0*$/ : /^10*$/;
    const labels = this.edges.map((edge, band) => {
      const label = element("span", {}, latencyText(edge).replace("us", "µs"));
      label.style.bottom = `${(100 * band) / this.bandCount}%`;
      return wanted.test(String(edge)) && label;
    });
    return element("div", "latency-axis", ...labels);
  }

  private placeOf({ clientX, clientY }: PointerEvent): Place {
    const { left, bottom, width, height } = this.picker.getBoundingClientRect();
    const index = (fraction: number, count: number) =>
      Math.max(0, Math.min(Math.ceil(count) - 1, Math.floor(fraction * count)));
    return {
      step: index((clientX - left) / width, (this.whole.end - this.whole.start) / this.stepLength),
      band: index((bottom - clientY) / height, this.bandCount),
    };
  }

  private dragged(from: PointerEvent, to: PointerEvent): Slowness {
    const [first, second] = [this.placeOf(from), this.placeOf(to)];
    const isUpright =
      Math.abs(from.clientX - to.clientX) < UPRIGHT_PIXELS &&
      Math.abs(from.clientY - to.clientY) >= UPRIGHT_PIXELS;
    const span = this.spanOfSteps(
      Math.min(first.step, second.step),
      Math.max(first.step, second.step),
    );
    const above = this.edge(Math.min(first.band, second.band));
    return { span: isUpright ? undefined : this.startedEarly(span, above), above };
  }

  /** A window cuts samples, so it starts before the requests that end in the span began. */
  private startedEarly(span: Span, above: number): Span {
    const firstStep = this.cellsOf({ span, above }).reduce(
      (first, { step, band }) =>
        Math.min(first, step - Math.ceil(this.edge(band + 1) / this.stepLength)),
      Infinity,
    );
    const { start } = this.spanOfSteps(Math.max(0, firstStep), 0);
    return { start: Math.min(start, span.start), end: span.end };
  }

  private cellsOf({ span = this.whole, above }: Slowness): Cell[] {
    return this.cells.filter(({ step, band }) => {
      const { start } = this.spanOfSteps(step, step);
      return this.edge(band) >= above && start >= span.start && start < span.end;
    });
  }

  /** Nothing for a part without requests. Without a span, it is all the time that the map shows. */
  private changesFor(slowness: Slowness): Changes | undefined {
    const { span, above } = slowness;
    const window = span ? spanText(span) : new State().get("zoom");
    return this.cellsOf(slowness).length > 0
      ? { "slower-than": latencyText(above), window, baseline: null }
      : undefined;
  }

  private mark({ span, above }: Slowness): void {
    const band = this.edges.findLastIndex((edge) => edge <= above);
    const within = (above - this.edge(band)) / (this.edge(band + 1) - this.edge(band));
    place(this.box, span ?? (above > 0 ? this.whole : undefined), this.whole);
    this.box.style.bottom = `${band < 0 ? 0 : (100 * (band + within)) / this.bandCount}%`;
  }

  private preview(event: PointerEvent, slowness: Slowness): void {
    const count = this.cellsOf(slowness).reduce((sum, cell) => sum + cell.count, 0);
    this.mark(slowness);
    showTooltip(event, `Slower than ${format(slowness.above, { unit: "ns" })}`, [
      ["Ended in", spanText(slowness.span ?? this.whole)],
      ["Requests", countText(count)],
    ]);
  }

  private describe(event: PointerEvent): void {
    const { step, band } = this.placeOf(event);
    const cell = this.cells.find((each) => each.step === step && each.band === band);
    const [from, to] = [band, band + 1].map((index) => format(this.edge(index), { unit: "ns" }));
    showTooltip(
      event,
      `${from} to ${to}`,
      [
        ["Ended in", spanText(this.spanOfSteps(step, step))],
        ["Requests", countText(cell?.count ?? 0)],
      ],
      "Within a second, the times of unsampled requests are estimated.",
    );
  }
}

/** Nothing if the answer to "heat" has no requests. */
export function heatMap(
  answer: Answer,
  selected: Slowness,
  lifetime: AbortSignal,
): HTMLElement | undefined {
  const whole = spanOf(answer.record());
  return whole && answer.table("cells").rows.length > 0
    ? new HeatMap(answer, whole, selected).view(lifetime)
    : undefined;
}
