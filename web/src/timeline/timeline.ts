/** The lanes on one axis, with the phases above them and the selected windows over them. */
import { drawPlot, type Series } from "../charts/plot";
import { timeAxis } from "../charts/ticks";
import type { Answer, Row } from "../data/answer";
import type { Scene } from "../scene";
import { navigate, type State } from "../state";
import { button } from "../ui/controls";
import { element, redraw } from "../ui/dom";
import { dateText, offsetText } from "../ui/format";
import { isDark } from "../ui/theme";
import { showTooltip } from "../ui/tooltip";
import { Brush } from "./brush";
import { type Lane, laneLabel, lanesOf, PAUSE_SERIES, SAFEPOINT_SERIES, valuesAt } from "./lanes";
import { describePause, pauseAt, pauseText } from "./pause";
import { describeSafepoint } from "./safepoint";
import { place, type Span, spanOf, spanText } from "./span";
import { windowBar } from "./window_bar";

/** The lanes follow the filters on threads and the root, but not the windows or the labels. */
const UNSELECTED = {
  window: null,
  baseline: null,
  state: null,
  tlab: null,
  class: null,
  metric: null,
};

function foldButton(state: State): HTMLElement {
  const isFolded = state.has("folded");
  const made = button("Timeline", isFolded ? "Show the lanes" : "Fold the lanes away", () =>
    navigate({ folded: !isFolded }),
  );
  made.ariaExpanded = String(!isFolded);
  return made;
}

export class Timeline {
  private readonly brush = new Brush(
    (event, time) => this.describe(event, time),
    (event, time) => this.click(event, time),
  );
  private readonly labels = element("div", "labels");
  private readonly phases = element("div", "phases");
  private readonly plots = element("div", "plots");
  private readonly axis = element("div");
  readonly bar = element("div", "group");
  readonly root = element(
    "section",
    { id: "timeline", ariaLabel: "Timeline", hidden: true },
    this.labels,
    element(
      "div",
      {},
      this.phases,
      element("div", "stage", this.plots, this.brush.root),
      this.axis,
    ),
  );
  private lanes: Lane[] = [];
  private gaps: Span[] = [];
  private whole: Span = { start: 0, end: 1 };
  private epoch = NaN;
  private drawn = { question: "", about: {}, lifetime: new AbortController() };

  /** A selection that cannot be answered leaves the lanes as they are; the view says why. */
  async show(scene: Scene): Promise<void> {
    const { state, about } = scene;
    this.bar.hidden = about.length === 0;
    this.root.hidden = this.bar.hidden || state.has("folded");
    redraw(this.bar, ...windowBar(state, this.brush), foldButton(state));
    if (this.root.hidden) {
      return;
    }
    const flags = { ...UNSELECTED, window: state.get("zoom") };
    const question = JSON.stringify([scene.words("timeline", flags), isDark()]);
    const isStale = question !== this.drawn.question || about !== this.drawn.about;
    const unfiltered = { ...UNSELECTED, thread: null, root: null, hide: null, own: null };
    const [windows, redrawn] = await Promise.allSettled([
      scene.ask("windows", {
        ...unfiltered,
        window: state.get("window"),
        baseline: state.get("baseline"),
      }),
      isStale &&
        Promise.all([
          scene.ask("windows", { ...unfiltered, window: flags.window }),
          scene.ask("timeline", flags),
          scene.ask("phases", { ...flags, limit: "8" }),
        ]),
    ]);
    scene.signal.throwIfAborted();
    if (redrawn.status === "fulfilled" && redrawn.value) {
      const [zoom, series, phases] = redrawn.value;
      this.drawn.lifetime.abort();
      this.drawn = { question, about, lifetime: new AbortController() };
      this.whole = spanOf(zoom.record("window")) ?? this.whole;
      this.epoch = about.epoch;
      this.drawLanes(series);
      this.drawPhases(phases);
    }
    const chosen = (key: string) =>
      windows.status === "fulfilled" && state.has(key)
        ? spanOf(windows.value.record(key))
        : undefined;
    this.brush.show(this.whole, this.gaps, {
      window: chosen("window"),
      baseline: chosen("baseline"),
    });
  }

  private drawLanes(answer: Answer): void {
    this.lanes = lanesOf(answer);
    const plots = this.lanes.map((lane) => {
      const plot = element("div", "lane");
      plot.dataset.lane = lane.title;
      drawPlot(plot, { ...lane, span: this.whole }, this.drawn.lifetime.signal);
      return plot;
    });
    redraw(
      this.labels,
      element("div", "lane-label phases-label", element("b", {}, "Phases")),
      ...this.lanes.map(laneLabel),
    );
    this.gaps = answer.table("gaps").rows.flatMap((row) => spanOf(row) ?? []);
    const gaps = this.gaps.map((span) => {
      const gap = element("div", "gap");
      place(gap, span, this.whole);
      return gap;
    });
    redraw(this.plots, ...plots, ...gaps);
    redraw(this.axis, timeAxis(this.whole, this.drawn.lifetime.signal));
  }

  private drawPhases(answer: Answer): void {
    const changes = answer.table("rows").rows;
    const spans = answer.table("phases").rows.flatMap((row) => spanOf(row) ?? []);
    const phase = (span: Span, index: number) => {
      const change = changes[index - 1]?.text("description") ?? "";
      const title = [
        spanText(span),
        change,
        "Click to select it; Shift + click to compare with it.",
      ]
        .filter(Boolean)
        .join("\n");
      const made = element("button", {
        title,
        onclick: (event) => this.brush.choose(span, event.shiftKey),
      });
      made.append(element("b", {}, `Phase ${index + 1}`), ` ${change}`);
      place(made, span, this.whole);
      return made;
    };
    redraw(
      this.phases,
      ...(spans.length > 1
        ? spans.map(phase)
        : [element("span", "hint", "No change of rate or mix was found")]),
    );
  }

  /** The pause or the safepoint, if the pointer is in the lane of these series. */
  private barUnder(bars: Series[], event: PointerEvent, time: number): Row | undefined {
    const index = this.lanes.findIndex(({ series }) => series === bars);
    const box = this.plots.children[index]?.getBoundingClientRect();
    const isInLane = box && event.clientY >= box.top && event.clientY <= box.bottom;
    return isInLane
      ? pauseAt(this.lanes[index]?.table.rows ?? [], time, this.whole, box.width)
      : undefined;
  }

  private describe(event: PointerEvent, time: number): void {
    const pause = this.barUnder(PAUSE_SERIES, event, time);
    const safepoint = this.barUnder(SAFEPOINT_SERIES, event, time);
    this.brush.root.classList.toggle("on-pause", pause !== undefined);
    if (pause) {
      describePause(event, pause);
    } else if (safepoint) {
      describeSafepoint(event, safepoint);
    } else {
      const isInGap = this.gaps.some(({ start, end }) => start <= time && time < end);
      showTooltip(
        event,
        `${offsetText(time)}  ${dateText(this.epoch + time)}`,
        isInGap ? [] : valuesAt(this.lanes, time),
        isInGap ? "Nothing was recorded here" : "",
      );
    }
  }

  private click(event: PointerEvent, time: number): void {
    const pause = this.barUnder(PAUSE_SERIES, event, time);
    if (pause) {
      navigate({ view: "gc", pause: pauseText(pause) });
    }
  }
}
