import { threadLanes } from "../charts/thread_lanes";
import type { Answer } from "../data/answer";
import type { Scene } from "../scene";
import { card, empty, toggle, toolbar } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { spanText, spanOf } from "../timeline/span";
import { openFolds } from "../ui/folds";
import { caption, notes } from "../ui/result";
import { tableView } from "../ui/table";
import { actionsFor } from "./actions";
import type { View } from "./view";

const [FEW_LANES, MOST_LANES] = ["12", "300"];
const WAITING_ROWS = "10";
const DRILL_DOWN = "thread,binary,method";

function whyNoLanes({ about, state }: Scene): string {
  if (about.metrics.size === 0) {
    return "The input has no samples, so it shows no threads.";
  }
  return state.has("search")
    ? `No thread of the selection has “${state.get("search")}” in its name.`
    : "No thread of the selection has a sample in this time.";
}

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
      : [empty(whyNoLanes(scene))]),
    toolbar(
      scene.about.metrics.has("wall") &&
        toggle(scene.state, "causes", "Colour by cause", "Tell CPU from GC and waiting for a CPU"),
      (hidden > 0 || isLonger) && toggle(scene.state, "lanes", "More threads", ""),
      hidden > 0 &&
        element("span", "hint", `${hidden} with less load are not shown; the search finds them`),
    ),
  );
}

/** What `top` says with this metric and these levels, if the input has the metric. */
async function waitingCard(
  scene: Scene,
  title: string,
  metric: string,
  by: string,
): Promise<Child> {
  if (!scene.about.metrics.has(metric)) {
    return null;
  }
  const [id, search] = [`waiting-${metric}`, scene.state.get("search")];
  const open = openFolds(scene.state, id);
  const answer = await scene.ask("top", { metric, by, limit: WAITING_ROWS, search, open });
  const rows = tableView(answer.table("rows"), {
    id,
    search,
    openLevels: metric === "lock" ? 2 : 0,
    actions: actionsFor(scene, by, { metric }),
  });
  return card(title, notes(answer), rows);
}

export const threads: View = {
  name: "threads",
  title: "Threads",
  async render(scene, lifetime) {
    const { state, isComparing } = scene;
    const search = state.get("search");
    const showsAll = search !== "" || openFolds(state, "states-rows").length > 0;
    const laneFlags = {
      baseline: null,
      causes: state.has("causes"),
      search,
      limit: state.has("lanes") ? MOST_LANES : FEW_LANES,
    };
    // The lanes are built while the slower questions are answered.
    const [lanes, before, states, drillDown, causes, locks] = await Promise.all([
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
        ? scene.ask("top", { by: "pool", limit: "0" })
        : scene.ask("threads", { limit: showsAll ? "0" : "20" }),
      scene.ask("top", {
        by: DRILL_DOWN,
        limit: "30",
        search,
        open: openFolds(state, "drill-down"),
      }),
      waitingCard(scene, "Why time passed: from cause to line", "wall", "cause,own"),
      waitingCard(scene, "From lock to waiting line to holder", "lock", "class,own,holder"),
    ]);
    const stateTable = (key: string) =>
      tableView(states.table(key), {
        id: `states-${key}`,
        search: key === "rows" ? search : "",
        among: "the threads",
        actions: actionsFor(scene, key === "rows" && !isComparing ? "thread" : "pool"),
      });
    const rows = tableView(drillDown.table("rows"), {
      id: "drill-down",
      search,
      among: `the threads, jars and methods that have ${scene.metric} samples`,
      openLevels: 2,
      actions: actionsFor(scene, DRILL_DOWN),
    });
    return [
      caption(drillDown, states),
      element("div", isComparing ? "columns" : "", before, lanes),
      causes,
      locks,
      rows && card("From thread to jar to method", rows),
      states.table("rows").rows.length > 0 &&
        card(isComparing ? "Pools" : "Time in each state", stateTable("pools"), stateTable("rows")),
    ];
  },
};
