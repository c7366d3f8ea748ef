import { type Answer, measureOf } from "../data/answer";
import { colouringOf } from "../flame/colours";
import { type Frame, framesOf } from "../flame/frames";
import { FlameGraph } from "../flame/graph";
import type { Scene } from "../scene";
import { navigate, type State } from "../state";
import { button, closeButton, empty, legend, picker, toolbar } from "../ui/controls";
import { type Child, element, redraw } from "../ui/dom";
import { format } from "../ui/format";
import { caption, fieldsOf } from "../ui/result";
import { exactName } from "../names";
import { foldToggle, invertToggle, signatureToggle } from "./stack_toggles";
import type { View } from "./view";
import { wallTimeLink } from "./wall_time";

/** A quarter of a pixel on a laptop, so that a frame is still there after some zooming. */
const NARROWEST_FRAME = "0.02%";
const SCHEMES = new Map([
  ["kind", "kind of frame"],
  ["package", "package"],
  ["tier", "tier (interpreted or compiled)"],
]);
/** The groupings of tables whose rows are lines. */
const BY_LINES = ["line", "site", "own"];

function showsLines(state: State): boolean {
  return BY_LINES.includes(state.get("by"));
}

function linesToggle(state: State): HTMLElement {
  const made = button("Lines", "Give each line of a method a frame of its own", () =>
    navigate({ by: showsLines(state) ? null : "line" }),
  );
  made.ariaPressed = String(showsLines(state));
  return made;
}

function setFocus({ method }: Frame): void {
  navigate({ focus: method });
}

function setRoot({ method }: Frame, state: State): void {
  navigate({ root: exactName(state, method), focus: null });
}

function searchShare(answer: Answer, scene: Scene): Child {
  const record = answer.record("search");
  const share = format(record.number("total_percent"), { unit: "percent" });
  const amount = format(record.number("total"), measureOf(answer.table("search"), "total"));
  return (
    scene.state.has("search") &&
    element(
      "span",
      { id: "matched", className: "match" },
      `${share} matches (${amount}${scene.isComparing ? " after" : ""})`,
    )
  );
}

function controls(scene: Scene, scheme: string): Child[] {
  const { state } = scene;
  return [
    state.has("focus")
      ? closeButton("End focus", () => navigate({ focus: null }))
      : invertToggle(state),
    linesToggle(state),
    foldToggle(state),
    signatureToggle(state),
    !scene.isComparing && picker("colour", "Colour by", SCHEMES, scheme),
  ];
}

function frameBar(frame: Frame, state: State, resetZoom: () => void): Child[] {
  const figures = fieldsOf(frame.row).map(([title, value]) => `${title} ${value}`);
  return [
    element("code", {}, frame.name),
    element("span", "hint", figures.join(" · ")),
    button("Focus", "Show its callers above and its callees below (F)", () => setFocus(frame)),
    button("Set as root", "Narrow every view to this method (R)", () => setRoot(frame, state)),
    button("Reset zoom", "Escape", resetZoom),
  ];
}

export const flame: View = {
  name: "flame",
  title: "Flame graph",
  async render(scene, lifetime) {
    const { state } = scene;
    const [focus, search] = [state.get("focus"), state.get("search")];
    const scheme = scene.isComparing ? "change" : state.get("colour") || "kind";
    const flags = {
      min: NARROWEST_FRAME,
      by: showsLines(state) ? "line" : "method",
      fold: state.has("fold"),
      focus: exactName(state, focus),
      tiers: scheme === "tier",
    };
    const [answer, callers] = await Promise.all([
      scene.ask("flame", { ...flags, search, inverted: !focus && state.has("inverted") }),
      focus ? scene.ask("flame", { ...flags, inverted: true }) : undefined,
    ]);
    const [below, above] = [framesOf(answer, focus !== ""), callers && framesOf(callers, true)];
    const colouring = colouringOf(
      scheme,
      [below, above].filter((root) => root !== undefined),
    );

    const chosen = element("div", {
      id: "frame-bar",
      className: "toolbar",
      ariaLive: "polite",
      hidden: true,
    });
    const graph = (root: Frame, id: string, growsUp: boolean) => {
      const onChoose = (frame: Frame) => {
        chosen.hidden = frame === root;
        redraw(chosen, ...frameBar(frame, state, () => made.resetZoom()));
      };
      const made: FlameGraph = new FlameGraph(root, {
        id,
        colouring,
        search,
        growsUp,
        lifetime,
        onChoose,
        onFocus: setFocus,
        onRoot: (frame) => setRoot(frame, state),
      });
      return made.canvas;
    };
    return [
      toolbar(...controls(scene, scheme), searchShare(answer, scene), legend(colouring.legend)),
      caption(answer),
      wallTimeLink(scene),
      scheme === "tier" &&
        below &&
        element(
          "p",
          "hint",
          "A frame is split by the tiers of the code that ran in it and in its callees.",
        ),
      focus && !below && empty(`No sample of this selection runs through ${focus}.`),
      above && element("h2", {}, "Callers"),
      above && element("div", "callers", graph(above, "callers", true)),
      below && graph(below, focus ? "callees" : "all", false),
      above && element("h2", {}, "Callees"),
      chosen,
    ];
  },
};
