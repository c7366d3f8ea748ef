/** Selects windows on the timeline, with the pointer or the keyboard. */
import { navigate } from "../state";
import { element } from "../ui/dom";
import { NS_PER_MILLISECOND } from "../ui/format";
import { hideTooltip } from "../ui/tooltip";
import { comparisonOf, place, type Span, spanText, timeAt } from "./span";

type Side = "window" | "baseline";

interface Drag {
  side: Side;
  /** It moves one edge of a window that was there. */
  isEdge?: boolean;
  isSecond?: boolean;
  anchor: number;
  startX: number;
  span?: Span;
}

const EDGE_PIXELS = 5;
const LEAST_DRAG_PIXELS = 4;
const KEY_STEPS = 50;
const SIDES: Side[] = ["window", "baseline"];
const OTHER = { window: "baseline", baseline: "window" } as const;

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
  private gaps: Span[] = [];
  private spans: Partial<Record<Side, Span>> = {};
  private drag?: Drag;
  /** The side of the window that was chosen first, which a second one is compared with. */
  private first: Side = "window";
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
        this.finish(drag, drag.span);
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

  show(whole: Span, gaps: Span[], spans: Partial<Record<Side, Span>>): void {
    this.whole = whole;
    this.gaps = gaps;
    this.spans = spans;
    this.draw();
  }

  /** Selects the span, or with `isSecond` compares the selection with it. */
  choose(span: Span, isSecond: boolean): void {
    const compares = this.compares(isSecond);
    const landed = this.put(this.sideFor(compares), span, false);
    this.first = compares ? OTHER[landed] : landed;
    this.isArmed = false;
  }

  /** The gap that holds all of the span. Such a span cannot be a window. */
  private gapAround(span: Span): Span | undefined {
    return this.gaps.find(({ start, end }) => start <= span.start && span.end <= end);
  }

  private finish(drag: Drag, span: Span): void {
    if (this.gapAround(span)) {
      return;
    }
    if (drag.isEdge) {
      this.put(drag.side, span, this.isSwapped);
    } else {
      this.choose(span, drag.isSecond === true);
    }
  }

  private compares(isSecond: boolean): boolean {
    return (isSecond || this.isArmed) && this.spans.window !== undefined;
  }

  /** The side whose window a new one replaces. */
  private sideFor(compares: boolean): Side {
    return compares ? OTHER[this.spans.baseline ? this.first : "window"] : "window";
  }

  /** The user has made the later window "before", with Swap or by typing. */
  private get isSwapped(): boolean {
    const { window, baseline } = this.spans;
    return Boolean(window && baseline && baseline.start > window.start);
  }

  /** Replaces a side's window, and returns its side after the earlier one is made "before". */
  private put(side: Side, span: Span, keepsSides: boolean): Side {
    this.spans = { ...this.spans, [side]: span };
    const { window, baseline } = this.spans;
    if (window && baseline && this.isSwapped && !keepsSides) {
      this.spans = { window: baseline, baseline: window };
      navigate(comparisonOf(window, baseline));
      return OTHER[side];
    }
    navigate({ [side]: spanText(span) });
    return side;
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
        const anchor = isNear(span.end) ? span.start : span.end;
        return { side, isEdge: true, anchor, startX: event.clientX };
      }
    }
    return undefined;
  }

  private start(event: PointerEvent): void {
    if (event.button === 0) {
      const isSecond = this.compares(event.shiftKey);
      this.drag = this.edgeAt(event) ?? {
        side: this.sideFor(isSecond),
        isSecond,
        anchor: this.timeOf(event),
        startX: event.clientX,
      };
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
    if (!direction || event.altKey || event.ctrlKey || event.metaKey) {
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
    // It does not overtake the window that it is compared with.
    const earliest = (!this.isSwapped && this.spans.baseline?.start) || whole.start;
    const start = Math.max(earliest, Math.min(wanted, whole.end - length));
    const moved = { start, end: Math.min(whole.end, start + Math.max(step, length)) };
    const gap = this.gapAround(moved);
    const leap = gap ? (direction > 0 ? gap.end - moved.start : gap.start - moved.end) : 0;
    const span = {
      start: Math.max(whole.start, moved.start + leap),
      end: Math.min(whole.end, moved.end + leap),
    };
    if (span.start < span.end) {
      this.spans.window = span;
      navigate({ window: spanText(span) }, "arrows");
    }
  }
}
