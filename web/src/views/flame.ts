import { type Answer, measureOf } from "../data/answer";
import { colouringOf } from "../flame/colours";
import { type Frame, framesOf } from "../flame/frames";
import { FlameGraph } from "../flame/graph";
import type { Scene } from "../scene";
import { navigate } from "../state";
import { button, legend, picker, toolbar } from "../ui/controls";
import { type Child, element, redraw } from "../ui/dom";
import { format } from "../ui/format";
import { caption, fieldsOf } from "../ui/result";
import { foldToggle, invertToggle, signatureToggle } from "./stack_toggles";
import type { View } from "./view";

/** A quarter of a pixel on a laptop, so that a frame is still there after some zooming. */
const NARROWEST_FRAME = "0.02%";
const SCHEMES = new Map([
  ["kind", "kind of frame"],
  ["package", "package"],
]);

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
      ? button("End focus", "Show all stacks again", () => navigate({ focus: null }))
      : invertToggle(state),
    foldToggle(state),
    signatureToggle(state),
    !scene.isComparing && picker("colour", "Colour by", SCHEMES, scheme),
  ];
}

function frameBar(frame: Frame, resetZoom: () => void): Child[] {
  const figures = fieldsOf(frame.row).map(([title, value]) => `${title} ${value}`);
  return [
    element("code", {}, frame.name),
    element("span", "hint", figures.join(" · ")),
    button("Focus", "Show its callers above and its callees below (F)", () =>
      navigate({ focus: frame.name }),
    ),
    button("Set as root", "Narrow every view to this method (R)", () =>
      navigate({ root: frame.name, focus: null }),
    ),
    button("Reset zoom", "Escape", resetZoom),
  ];
}

export const flame: View = {
  name: "flame",
  title: "Flame graph",
  async render(scene, lifetime) {
    const { state } = scene;
    const [focus, search] = [state.get("focus"), state.get("search")];
    const flags = { min: NARROWEST_FRAME, fold: state.has("fold"), focus };
    const [answer, callers] = await Promise.all([
      scene.ask("flame", { ...flags, search, inverted: !focus && state.has("inverted") }),
      focus ? scene.ask("flame", { ...flags, inverted: true }) : undefined,
    ]);
    const [below, above] = [framesOf(answer, focus !== ""), callers && framesOf(callers, true)];
    const scheme = scene.isComparing ? "change" : state.get("colour") || "kind";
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
        redraw(chosen, ...frameBar(frame, () => made.resetZoom()));
      };
      const made: FlameGraph = new FlameGraph(root, {
        id,
        colouring,
        search,
        growsUp,
        lifetime,
        onChoose,
      });
      return made.canvas;
    };
    return [
      toolbar(...controls(scene, scheme), searchShare(answer, scene), legend(colouring.legend)),
      caption(answer),
      above && element("h2", {}, "Callers"),
      above && element("div", "callers", graph(above, "callers", true)),
      below && graph(below, focus ? "callees" : "all", false),
      above && element("h2", {}, "Callees"),
      chosen,
    ];
  },
};
