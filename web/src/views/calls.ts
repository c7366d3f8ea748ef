/** Hotspots and the call tree, each beside the method in focus. */
import type { Answer } from "../data/answer";
import type { Scene } from "../scene";
import { card, picker, toggle, toolbar } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { openFolds } from "../ui/folds";
import { caption } from "../ui/result";
import { tableView } from "../ui/table";
import { actionsFor, focusedRows } from "./actions";
import { methodPanel } from "./method";
import { foldToggle, invertToggle, signatureToggle } from "./stack_toggles";
import type { View } from "./view";
import { wallTimeLink } from "./wall_time";

const OPEN_TREE_LEVELS = 60;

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

/** The groupings that only some metrics have, by the start of those metrics' names. */
const METRICS_OF_GROUPING: Record<string, string> = {
  cause: "wall",
  state: "wall",
  holder: "lock",
  tlab: "alloc",
  placement: "alloc",
};

/** The levels that a link has chosen, without those that belong to another metric. */
function levelsOf({ state, metric }: Scene): string {
  const levels = state.get("by").split(",");
  const fits = (level: string) => metric.startsWith(METRICS_OF_GROUPING[level] ?? "");
  return levels.filter(fits).join() || "method";
}

function among(scene: Scene): string {
  return `the names in this selection's ${scene.metric} samples`;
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
    wallTimeLink(scene),
    element(
      "div",
      { id: "calls", className: panel && rows ? "beside" : "" },
      rows && card(null, rows),
      panel,
    ),
  ];
}

export const hotspots: View = {
  name: "hotspots",
  title: "Hotspots",
  async render(scene) {
    const { state } = scene;
    const by = levelsOf(scene);
    const [answer, panel] = await Promise.all([
      scene.ask("top", { by, limit: "0" }),
      methodPanel(scene),
    ]);
    const options = {
      id: "hotspots",
      among: among(scene),
      search: state.get("search"),
      isCurrent: focusedRows(state),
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
    const [id, search] = [isInverted ? "bottom-up" : "tree", state.get("search")];
    const [answer, panel] = await Promise.all([
      scene.ask("tree", {
        by,
        inverted: isInverted,
        fold: state.has("fold"),
        search,
        open: openFolds(state, id),
      }),
      methodPanel(scene),
    ]);
    const options = {
      id,
      search,
      among: among(scene),
      isCurrent: focusedRows(state),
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
