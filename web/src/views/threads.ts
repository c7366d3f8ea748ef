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
import { unfitFilters } from "./unnarrowed";
import type { View } from "./view";

const [FEW_LANES, MOST_LANES] = ["12", "300"];

interface Breakdown {
  id: string;
  title: string;
  /** If it is not the chosen one. */
  metric?: string;
  by: string;
  limit: string;
  openLevels: number;
  /** What its rows name. */
  among: string;
  /** The view's caption is not about it, so its card stays when it is empty, and says why. */
  hasOwnNotes?: boolean;
}

const DRILL_DOWN: Breakdown = {
  id: "drill-down",
  title: "From thread to jar to method",
  by: "thread,binary,method",
  limit: "30",
  openLevels: 2,
  among: "the threads, jars and methods",
};
const CAUSES: Breakdown = {
  id: "waiting-wall",
  title: "Why time passed: from cause to line",
  metric: "wall",
  by: "cause,own",
  limit: "10",
  openLevels: 0,
  among: "the causes and lines",
};
const LOCKS: Breakdown = {
  id: "waiting-lock",
  title: "From lock to waiting line to holder",
  metric: "lock",
  by: "class,own,holder",
  limit: "10",
  openLevels: 2,
  among: "the locks, lines and holders",
  hasOwnNotes: true,
};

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
      (hidden > 0 || isLonger) && toggle(scene.state, "lanes", "More threads", ""),
      hidden > 0 &&
        element("span", "hint", `${hidden} with less load are not shown; the search finds them`),
    ),
  );
}

/** What `top` says, and its card. */
async function breakDown(
  scene: Scene,
  { id, title, by, limit, openLevels, among, hasOwnNotes, metric = scene.metric }: Breakdown,
): Promise<{ answer: Answer; card: Child }> {
  const search = scene.state.get("search");
  const open = openFolds(scene.state, id);
  const answer = await scene.ask("top", { metric, by, limit, search, open });
  const rows = tableView(answer.table("rows"), {
    id,
    search,
    among: `${among} that have ${metric} samples`,
    openLevels,
    actions: actionsFor(scene, by, metric === scene.metric ? {} : { metric }),
  });
  const content = [unfitFilters(scene, metric), hasOwnNotes && notes(answer), rows];
  return { answer, card: (rows || hasOwnNotes) && card(title, ...content) };
}

export const threads: View = {
  name: "threads",
  title: "Threads",
  async render(scene, lifetime) {
    const { state, isComparing } = scene;
    const search = state.get("search");
    const showsAll = search !== "" || openFolds(state, "states-rows").length > 0;
    const hasCauses = scene.about.metrics.has("wall");
    const showsCauses = hasCauses && state.has("causes");
    const laneFlags = {
      baseline: null,
      causes: showsCauses,
      search,
      limit: state.has("lanes") ? MOST_LANES : FEW_LANES,
    };
    // The lanes are built while the slower questions are answered.
    const [lanes, before, states, main, locks] = await Promise.all([
      scene
        .ask("lanes", laneFlags)
        .then((answer) =>
          lanesCard(
            scene,
            isComparing ? "After:" : `Load and ${showsCauses ? "causes" : "states"} in`,
            answer,
            lifetime,
          ),
        ),
      isComparing &&
        scene
          .askBefore("lanes", laneFlags)
          .then((answer) => lanesCard(scene, "Before:", answer, lifetime)),
      isComparing
        ? scene.ask("top", { by: "pool", limit: "0" })
        : scene.ask("threads", { limit: showsAll ? "0" : "20" }),
      // Both together would take too long after each drag.
      breakDown(scene, showsCauses ? CAUSES : DRILL_DOWN),
      scene.about.metrics.has("lock") && breakDown(scene, LOCKS),
    ]);
    const stateTable = (key: string) =>
      tableView(states.table(key), {
        id: `states-${key}`,
        search: key === "rows" ? search : "",
        among: "the threads",
        actions: actionsFor(scene, key === "rows" && !isComparing ? "thread" : "pool"),
      });
    const help = "Split the time into CPU, waiting for a CPU, GC, safepoints, locks and I/O";
    return [
      toolbar(
        hasCauses && toggle(state, "causes", "Causes of waiting", help),
        caption(main.answer, states),
      ),
      element("div", isComparing ? "columns" : "", before, lanes),
      main.card,
      locks && locks.card,
      states.table("rows").rows.length > 0 &&
        card(isComparing ? "Pools" : "Time in each state", stateTable("pools"), stateTable("rows")),
    ];
  },
};
