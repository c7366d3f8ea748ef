/** One flame graph on a canvas. */
import { navigate, State } from "../state";
import { element, prepareCanvas, themeColour, whenSized } from "../ui/dom";
import { matches } from "../ui/outline";
import { fieldsOf } from "../ui/result";
import { hideTooltip, showTooltip } from "../ui/tooltip";
import type { Colouring } from "./colours";
import { ancestry, descendants, type Frame, frameAt } from "./frames";

export interface GraphOptions {
  /** The state has the names down to the zoomed frame under the key frame-ID. */
  id: string;
  colouring: Colouring;
  search: string;
  growsUp: boolean;
  lifetime: AbortSignal;
  /** Told of the frame that the user has zoomed to or chosen. */
  onChoose(frame: Frame): void;
  onFocus(frame: Frame): void;
  onRoot(frame: Frame): void;
}

const ROW_HEIGHT = 18;
const LEAST_PIXELS = 0.6;
const LEAST_LETTERS = 3;
const TEXT_MARGIN = 4;
const TALLEST_CANVAS = 16384;
const DIMMED = 0.3;

export class FlameGraph {
  readonly canvas: HTMLCanvasElement;
  private zoomed: Frame;
  private chosen: Frame;
  private drawn: Frame[] = [];
  private width = 0;
  private rowCount = 0;

  constructor(
    private readonly root: Frame,
    private readonly options: GraphOptions,
  ) {
    this.zoomed = this.chosen = frameAt(root, new State().all(`frame-${options.id}`));
    const ariaLabel =
      "Flame graph. Arrows choose a frame, Enter zooms, F focuses, R sets the root.";
    this.canvas = element("canvas", {
      id: `flame-${options.id}`,
      className: "flame",
      tabIndex: 0,
      role: "application",
      ariaLabel,
    });
    this.canvas.onpointermove = (event) => this.describe(event);
    this.canvas.onpointerleave = hideTooltip;
    this.canvas.onclick = (event) => this.zoom(this.frameUnder(event));
    this.canvas.oncontextmenu = (event) => {
      const frame = this.frameUnder(event);
      if (frame?.kind) {
        event.preventDefault();
        options.onFocus(frame);
      }
    };
    this.canvas.onkeydown = (event) => this.press(event);
    whenSized(this.canvas, options.lifetime, (width) => {
      this.width = width;
      this.draw();
    });
    if (this.zoomed !== root) {
      options.onChoose(this.zoomed);
    }
  }

  zoom(frame: Frame | undefined): void {
    if (frame) {
      this.zoomed = frame;
      this.choose(frame);
      const path = ancestry(frame).map(({ name }) => name);
      navigate({ [`frame-${this.options.id}`]: path.reverse().slice(1) });
    }
  }

  resetZoom(): void {
    this.zoom(this.root);
  }

  private choose(frame: Frame): void {
    this.chosen = frame;
    this.draw();
    this.options.onChoose(frame);
  }

  private boxOf(frame: Frame): { left: number; top: number; width: number } {
    const scale = this.width / this.zoomed.width;
    const top = ROW_HEIGHT * (this.options.growsUp ? this.rowCount - 1 - frame.depth : frame.depth);
    return frame.depth <= this.zoomed.depth
      ? { left: 0, top, width: this.width }
      : { left: (frame.left - this.zoomed.left) * scale, top, width: frame.width * scale };
  }

  private draw(): void {
    const { colouring, search } = this.options;
    const mostRows = Math.floor(TALLEST_CANVAS / devicePixelRatio / ROW_HEIGHT);
    const below = descendants(this.zoomed, (LEAST_PIXELS * this.zoomed.width) / this.width);
    this.drawn = [...ancestry(this.zoomed).slice(1), ...below].filter(
      ({ depth }) => depth < mostRows,
    );
    this.rowCount = this.drawn.reduce((most, { depth }) => Math.max(most, depth + 1), 0);
    const context = prepareCanvas(this.canvas, this.width, this.rowCount * ROW_HEIGHT);
    context.font = `11.5px ${themeColour("mono")}`;
    context.textBaseline = "middle";
    const letterWidth = context.measureText("m").width;
    const ink = themeColour("frame-ink");
    for (const frame of this.drawn) {
      const { left, top, width } = this.boxOf(frame);
      const isDimmed = search ? !matches(frame.name, search) : frame.depth < this.zoomed.depth;
      context.globalAlpha = isDimmed ? DIMMED : 1;
      const filled = width > 2 ? width - 1 : width;
      let start = left;
      for (const [colour, share] of colouring.of(frame)) {
        context.fillStyle = colour;
        context.fillRect(start, top, share * filled, ROW_HEIGHT - 1);
        start += share * filled;
      }
      const letters = Math.floor((width - 2 * TEXT_MARGIN) / letterWidth);
      if (letters >= LEAST_LETTERS) {
        context.globalAlpha = isDimmed ? 2 * DIMMED : 1;
        context.fillStyle = ink;
        context.fillText(
          labelOf(frame, letters),
          left + TEXT_MARGIN,
          top + ROW_HEIGHT / 2,
          width - TEXT_MARGIN,
        );
      }
    }
    if (this.chosen !== this.root) {
      const { left, top, width } = this.boxOf(this.chosen);
      Object.assign(context, { globalAlpha: 1, strokeStyle: ink, lineWidth: 1.5 });
      context.strokeRect(left + 0.75, top + 0.25, width - 2, ROW_HEIGHT - 1.5);
    }
  }

  private frameUnder({ offsetX, offsetY }: MouseEvent): Frame | undefined {
    return this.drawn.find((frame) => {
      const { left, top, width } = this.boxOf(frame);
      return (
        offsetY >= top && offsetY < top + ROW_HEIGHT && offsetX >= left && offsetX < left + width
      );
    });
  }

  private describe(event: PointerEvent): void {
    const frame = this.frameUnder(event);
    this.canvas.style.cursor = frame ? "pointer" : "";
    if (frame) {
      showTooltip(
        event,
        frame.name,
        fieldsOf(frame.row),
        "Click to zoom; right-click for callers and callees",
      );
    } else {
      hideTooltip();
    }
  }

  private neighbour(key: string): Frame | undefined {
    const { chosen } = this;
    const row = this.drawn.filter(({ depth }) => depth === chosen.depth);
    const [inwards, outwards] = this.options.growsUp
      ? ["ArrowUp", "ArrowDown"]
      : ["ArrowDown", "ArrowUp"];
    return {
      [inwards]: this.drawn.find(({ parent }) => parent === chosen),
      [outwards]: chosen.parent,
      ArrowLeft: row[row.indexOf(chosen) - 1],
      ArrowRight: row[row.indexOf(chosen) + 1],
    }[key];
  }

  private press(event: KeyboardEvent): void {
    const action = { f: this.options.onFocus, r: this.options.onRoot }[event.key.toLowerCase()];
    if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    if (event.key.startsWith("Arrow")) {
      this.choose(this.neighbour(event.key) ?? this.chosen);
    } else if (event.key === "Enter") {
      this.zoom(this.chosen);
    } else if (event.key === "Escape" && this.chosen !== this.root) {
      this.resetZoom();
    } else if (action && this.chosen.kind) {
      action(this.chosen);
    } else {
      return;
    }
    event.preventDefault();
  }
}

/** A name that is cut keeps its line, where there is room for more than that. */
function labelOf({ name, brief, method }: Frame, letters: number): string {
  const line = method && letters > 3 * LEAST_LETTERS ? name.slice(method.length) : "";
  return (
    [name, brief].find((text) => text.length <= letters) ??
    `${brief.slice(0, letters - 1 - line.length)}…${line}`
  );
}
