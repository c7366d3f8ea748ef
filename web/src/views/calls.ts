/** Hotspots and the call tree, each beside the method in focus. */
import { callGraph } from "../charts/call_graph";
import type { Answer } from "../data/answer";
import type { Scene } from "../scene";
import { navigate } from "../state";
import { button, card, picker, toggle, toolbar } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { caption, notes } from "../ui/result";
import { tableView } from "../ui/table";
import { actionsFor } from "./actions";
import { sourceCard } from "./source";
import { foldToggle, invertToggle, signatureToggle } from "./stack_toggles";
import type { View } from "./view";

const OPEN_TREE_LEVELS = 60;
const OPEN_CALLER_LEVELS = 5;

const GROUPINGS = new Map([
  ["method", "method"],
  ["line", "line"],
  ["site", "site (nearest Java line)"],
  ["own", "line of your own code"],
  ["request", "request"],
  ["class", "class"],
  ["package", "package"],
  ["binary", "jar or library"],
  ["thread", "thread"],
  ["pool", "thread pool"],
  ["tier", "tier (interpreted or compiled)"],
]);

async function methodPanel(scene: Scene): Promise<Child> {
  const { state } = scene;
  const focus = state.get("focus");
  if (!focus) {
    return null;
  }
  const flags = { focus, fold: state.has("fold") };
  const [callers, graph, source] = await Promise.all([
    scene.ask("tree", { ...flags, inverted: true, by: "line", min: "0.5%" }),
    scene.ask("graph", { ...flags, depth: "2", limit: "14", min: "1%" }),
    scene.ask("source", { focus }),
  ]);
  const traces = tableView(callers.table("rows"), {
    id: "callers",
    openLevels: OPEN_CALLER_LEVELS,
    actions: actionsFor(scene, state.get("by") || "method"),
  });
  const buttons = toolbar(
    element("code", {}, focus),
    button("Flame graph", "Callers above, callees below", () => navigate({ view: "flame" })),
    button("Set as root", "Narrow every view to this method", () =>
      navigate({ root: focus, focus: null }),
    ),
    button("Close", "", () => navigate({ focus: null })),
  );
  const drawing =
    graph.table("nodes").rows.length > 0 &&
    card(scene.isComparing ? "Call graph, after" : "Call graph", callGraph(graph, state));
  return element(
    "div",
    { id: "method", className: "stack" },
    card(null, buttons, element("h2", {}, "Back traces"), traces, notes(graph)),
    sourceCard(source),
    drawing,
  );
}

function layout(
  scene: Scene,
  controls: Child[],
  answer: Answer,
  rows: Child,
  panel: Child,
): Child[] {
  const key =
    scene.isComparing &&
    element("span", "hint", "* is more than sampling noise; ± is a 95% interval");
  return [
    toolbar(...controls, key),
    caption(answer),
    element("div", panel ? "columns" : "", rows && card(null, rows), panel),
  ];
}

export const hotspots: View = {
  name: "hotspots",
  title: "Hotspots",
  async render(scene) {
    const { state } = scene;
    const by = state.get("by") || "method";
    const [answer, panel] = await Promise.all([
      scene.ask("top", { by, limit: "0" }),
      methodPanel(scene),
    ]);
    const options = {
      id: "hotspots",
      search: state.get("search"),
      current: state.get("focus"),
      openLevels: 2,
      actions: actionsFor(scene, by),
    };
    const controls = [
      picker("by", "Group by", GROUPINGS, by),
      toggle(
        state,
        "java",
        "Java frames only",
        "Charge native code and stubs to their Java caller",
      ),
      signatureToggle(state),
    ];
    return layout(scene, controls, answer, tableView(answer.table("rows"), options), panel);
  },
};

export const tree: View = {
  name: "tree",
  title: "Call tree",
  async render(scene) {
    const { state } = scene;
    const by = state.get("by") === "line" ? "line" : "method";
    const isInverted = state.has("inverted");
    const [answer, panel] = await Promise.all([
      scene.ask("tree", { by, inverted: isInverted, fold: state.has("fold") }),
      methodPanel(scene),
    ]);
    const options = {
      id: isInverted ? "bottom-up" : "tree",
      search: state.get("search"),
      current: state.get("focus"),
      openLevels: isInverted ? 1 : OPEN_TREE_LEVELS,
      actions: actionsFor(scene, by),
    };
    const controls = [
      picker("by", "Group by", [...GROUPINGS].slice(0, 2), by),
      invertToggle(state),
      foldToggle(state),
      signatureToggle(state),
    ];
    return layout(scene, controls, answer, tableView(answer.table("rows"), options), panel);
  },
};
