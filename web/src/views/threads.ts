import { threadLanes } from "../charts/thread_lanes";
import type { Answer } from "../data/answer";
import type { Scene } from "../scene";
import { card, empty, toggle } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { spanText, spanOf } from "../timeline/span";
import { caption } from "../ui/result";
import { tableView } from "../ui/table";
import { actionsFor } from "./actions";
import type { View } from "./view";

const [FEW_LANES, MOST_LANES] = ["12", "300"];
const DRILL_DOWN = "thread,binary,method";

function lanesCard(scene: Scene, side: string, answer: Answer, lifetime: AbortSignal): Child {
  const span = spanOf(answer.record());
  if (!span) {
    return null;
  }
  const hidden = answer.record().number("hidden");
  const isLonger = scene.state.has("lanes");
  return card(
    `${side} ${spanText(span)}`,
    ...(answer.table("lanes").rows.length > 0
      ? threadLanes(answer, scene, lifetime)
      : [empty("No thread matches the selection and the search.")]),
    (hidden > 0 || isLonger) &&
      element(
        "div",
        "toolbar",
        toggle(scene.state, "lanes", "More threads", ""),
        hidden > 0 &&
          element("span", "hint", `${hidden} with less load are not shown; the search finds them`),
      ),
  );
}

export const threads: View = {
  name: "threads",
  title: "Threads",
  async render(scene, lifetime) {
    const { state, isComparing } = scene;
    const laneFlags = {
      baseline: null,
      search: state.get("search"),
      limit: state.has("lanes") ? MOST_LANES : FEW_LANES,
    };
    // The lanes are built while the slower questions are answered.
    const [lanes, before, states, drillDown] = await Promise.all([
      scene
        .ask("lanes", laneFlags)
        .then((answer) =>
          lanesCard(scene, isComparing ? "After:" : "Load and states in", answer, lifetime),
        ),
      isComparing &&
        scene
          .askBefore("lanes", laneFlags)
          .then((answer) => lanesCard(scene, "Before:", answer, lifetime)),
      isComparing
        ? scene.ask("top", { by: "pool", limit: "20" })
        : scene.ask("threads", { limit: "20" }),
      scene.ask("top", { by: DRILL_DOWN, limit: "30" }),
    ]);
    const stateTable = (key: string) =>
      tableView(states.table(key), { id: `states-${key}`, actions: actionsFor(scene, "thread") });
    const rows = tableView(drillDown.table("rows"), {
      id: "drill-down",
      search: state.get("search"),
      openLevels: 2,
      actions: actionsFor(scene, DRILL_DOWN),
    });
    return [
      caption(drillDown, states),
      element("div", isComparing ? "columns" : "", before, lanes),
      rows && card("From thread to jar to method", rows),
      states.table("rows").rows.length > 0 &&
        card(isComparing ? "Pools" : "Time in each state", stateTable("pools"), stateTable("rows")),
    ];
  },
};
