/** Selects windows on the timeline, with the pointer or the keyboard. */
import { navigate } from "../state";
import { element } from "../ui/dom";
import { NS_PER_MILLISECOND } from "../ui/format";
import { hideTooltip } from "../ui/tooltip";
import { comparisonOf, place, type Span, spanText, timeAt } from "./span";

type Side = "window" | "baseline";

interface Drag {
  side: Side;
  anchor: number;
  startX: number;
  span?: Span;
}

const EDGE_PIXELS = 5;
const LEAST_DRAG_PIXELS = 4;
const KEY_STEPS = 50;
const SIDES: Side[] = ["window", "baseline"];

export class Brush {
  private readonly boxes = {
    window: element("div", "selection window"),
    baseline: element("div", "selection baseline"),
  };
  private readonly cursor = element("div", { className: "cursor", hidden: true });
  readonly root = element(
    "div",
    {
      id: "brush",
      tabIndex: 0,
      role: "application",
      ariaLabel: "Timeline. Arrows move the window; with Shift they resize it.",
    },
    this.boxes.baseline,
    this.boxes.window,
    this.cursor,
  );
  private whole: Span = { start: 0, end: 1 };
  private spans: Partial<Record<Side, Span>> = {};
  private drag?: Drag;
  /** The next window is one to compare with. */
  isArmed = false;

  constructor(
    hover: (event: PointerEvent, time: number) => void,
    click: (event: PointerEvent, time: number) => void,
  ) {
    this.root.onpointerdown = (event) => this.start(event);
    this.root.onpointermove = (event) => {
      this.move(event);
      if (!this.drag) {
        hover(event, this.timeOf(event));
      }
    };
    this.root.onpointerup = (event) => {
      const { drag } = this;
      this.drag = undefined;
      if (drag?.span) {
        this.choose(drag.span, drag.side === "baseline");
      } else if (drag) {
        click(event, this.timeOf(event));
      }
      this.draw();
    };
    this.root.onpointercancel = () => {
      this.drag = undefined;
      this.draw();
    };
    this.root.onpointerleave = () => {
      this.cursor.hidden = true;
      hideTooltip();
    };
    this.root.onkeydown = (event) => this.press(event);
  }

  show(whole: Span, spans: Partial<Record<Side, Span>>): void {
    this.whole = whole;
    this.spans = spans;
    this.draw();
  }

  /** Selects the span, or with `isSecond` compares the selection with it. */
  choose(span: Span, isSecond: boolean): void {
    const { window: first, baseline } = this.spans;
    const compares = (isSecond || this.isArmed) && first;
    this.isArmed = false;
    if (compares && !baseline) {
      navigate(comparisonOf(first, span));
    } else {
      const side = compares ? "baseline" : "window";
      this.spans[side] = span;
      navigate({ [side]: spanText(span) });
    }
  }

  private draw(): void {
    for (const side of SIDES) {
      place(
        this.boxes[side],
        (this.drag?.side === side && this.drag.span) || this.spans[side],
        this.whole,
      );
    }
    this.root.classList.toggle("comparing", this.spans.baseline !== undefined);
  }

  private timeOf(event: PointerEvent): number {
    const { left, width } = this.root.getBoundingClientRect();
    return timeAt(this.whole, (event.clientX - left) / width, width);
  }

  /** The drag that would move the edge under the pointer. */
  private edgeAt(event: PointerEvent): Drag | undefined {
    const reach = (EDGE_PIXELS * (this.whole.end - this.whole.start)) / this.root.clientWidth;
    const isNear = (time: number) => Math.abs(time - this.timeOf(event)) <= reach;
    for (const side of event.shiftKey || this.isArmed ? [] : SIDES) {
      const span = this.spans[side];
      if (span && (isNear(span.start) || isNear(span.end))) {
        return { side, anchor: isNear(span.end) ? span.start : span.end, startX: event.clientX };
      }
    }
    return undefined;
  }

  private start(event: PointerEvent): void {
    if (event.button === 0) {
      const side = (event.shiftKey || this.isArmed) && this.spans.window ? "baseline" : "window";
      this.drag = this.edgeAt(event) ?? { side, anchor: this.timeOf(event), startX: event.clientX };
      this.root.setPointerCapture(event.pointerId);
      hideTooltip();
    }
  }

  private move(event: PointerEvent): void {
    const { drag } = this;
    const time = this.timeOf(event);
    this.cursor.hidden = drag !== undefined;
    this.cursor.style.left = `${event.clientX - this.root.getBoundingClientRect().left}px`;
    this.root.classList.toggle("on-edge", this.edgeAt(event) !== undefined);
    if (
      drag &&
      time !== drag.anchor &&
      (drag.span || Math.abs(event.clientX - drag.startX) >= LEAST_DRAG_PIXELS)
    ) {
      drag.span = { start: Math.min(time, drag.anchor), end: Math.max(time, drag.anchor) };
      this.draw();
    }
  }

  private press(event: KeyboardEvent): void {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) {
      return;
    }
    event.preventDefault();
    const { whole } = this;
    const step = Math.max(NS_PER_MILLISECOND, (whole.end - whole.start) / KEY_STEPS);
    const current = this.spans.window;
    const length = current
      ? current.end - current.start + (event.shiftKey ? direction * step : 0)
      : 5 * step;
    const wanted = current ? current.start + (event.shiftKey ? 0 : direction * step) : whole.start;
    const start = Math.max(whole.start, Math.min(wanted, whole.end - length));
    const span = { start, end: Math.min(whole.end, start + Math.max(step, length)) };
    this.spans.window = span;
    navigate({ window: spanText(span) }, current !== undefined);
  }
}
