/** The method in focus: its source, its back traces and the calls around it. */
import { callGraph } from "../charts/call_graph";
import type { Answer } from "../data/answer";
import type { Scene } from "../scene";
import { navigate, type State } from "../state";
import { button, card, closeButton, empty, picker, toolbar } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { openFolds } from "../ui/folds";
import { scrolling } from "../ui/scroll";
import { tableView } from "../ui/table";
import { actionsFor, focusedLine } from "./actions";
import { exactName } from "../names";
import { sourceCard } from "./source";

const OPEN_CALLER_LEVELS = 5;
/** As `jvmprof graph` has them. */
const [GRAPH_DEPTH, GRAPH_CALLS] = ["3", "40"];
const DEPTHS = ["1", "2", "3", "5", "10"];

function titleBar(state: State, focus: string): HTMLElement {
  return toolbar(
    element("code", {}, focus),
    button("Flame graph", "Callers above, callees below", () => navigate({ view: "flame" })),
    button("Set as root", "Narrow every view to this method", () =>
      navigate({ root: exactName(state, focus), focus: null }),
    ),
    closeButton("Close", () => navigate({ focus: null })),
  );
}

function graphCard(scene: Scene, graph: Answer, depth: string): Child {
  const title = scene.isComparing ? "Call graph, after" : "Call graph";
  const depths = DEPTHS.map((levels): [string, string] => [levels, levels]);
  return (
    graph.table("nodes").rows.length > 0 &&
    card(
      null,
      toolbar(
        element("h2", {}, title),
        graph.table("edges").rows.length >= Number(GRAPH_CALLS) &&
          element("span", "hint", `The ${GRAPH_CALLS} heaviest calls`),
        picker("depth", "Levels", depths, depth),
      ),
      callGraph(graph, scene.state),
    )
  );
}

export async function methodPanel(scene: Scene): Promise<Child> {
  const { state } = scene;
  const name = state.get("focus");
  if (!name) {
    return null;
  }
  const depth = state.get("depth") || GRAPH_DEPTH;
  const focus = exactName(state, name);
  const flags = { focus, fold: state.has("fold") };
  const open = openFolds(state, "callers");
  const line = focusedLine(state);
  const [callers, graph, source] = await Promise.all([
    scene.ask("tree", { ...flags, inverted: true, by: "line", min: "0.5%", open, search: line }),
    scene.ask("graph", { ...flags, depth, limit: GRAPH_CALLS }),
    scene.ask("source", { focus }),
  ]);
  const traces = tableView(callers.table("rows"), {
    id: "callers",
    openLevels: OPEN_CALLER_LEVELS,
    first: line,
    actions: actionsFor(scene, state.get("by") === "line" ? "line" : "method"),
  });
  const cards = element(
    "div",
    "stack",
    sourceCard(scene, source, callers.notes),
    card(
      "Back traces",
      traces ?? empty(`No ${scene.metric} sample of this selection runs through it.`),
    ),
    graphCard(scene, graph, depth),
  );
  return element(
    "div",
    { id: "method" },
    titleBar(state, name),
    scrolling(cards, `method ${line || name}`),
  );
}
