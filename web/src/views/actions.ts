/** What a click on a row's name does, by what the rows are grouped by. */
import type { Row } from "../data/answer";
import { appliesTo } from "../filters";
import type { Scene } from "../scene";
import type { Changes, State } from "../state";
import type { Action } from "../ui/table";
import { exactName, exactPool, UNKNOWN } from "../names";

const OF_CODE = ["method", "line", "site", "own"];
const OF_SCOPES = ["package", "binary", "class"];

/** The name of the line by which the method in focus was chosen, or "". */
export function focusedLine(state: State): string {
  return state.has("line") ? `${state.get("focus")}:${state.get("line")}` : "";
}

/** Tells the rows of the method in focus, or of its chosen line. */
export function focusedRows(state: State): (row: Row) => boolean {
  const names = [state.get("focus"), focusedLine(state)].filter(Boolean);
  return (row) => names.includes(row.text("name"));
}

/** `levels` is as --by takes it; in a call tree its one level holds at every depth. */
export function actionsFor(
  scene: Scene,
  levels: string,
  extra: Changes = {},
): (row: Row) => Action[] {
  const metric = typeof extra.metric === "string" ? extra.metric : scene.metric;
  const action = (label: string, changes: Changes) => ({
    label,
    link: scene.state.link({ ...extra, ...changes }),
  });
  const dimensions = levels.split(",");
  return (row) => {
    const dimension = dimensions[Math.min(row.depth, dimensions.length - 1)] ?? "";
    const name = row.text("name");
    const standsForThreads = ["own", "site"].includes(dimension) && name.startsWith("[");
    if (name === UNKNOWN || name === "[no request]" || standsForThreads) {
      return [];
    }
    if (OF_CODE.includes(dimension)) {
      const method = name.replace(/:\d+$/, "");
      const view = scene.state.get("view") === "tree" ? "tree" : "hotspots";
      return [
        action("Show back traces and the call graph", {
          view,
          by: levels.includes(",") ? null : levels,
          focus: method,
          line: name.slice(method.length + 1),
        }),
        action("Flame graph", { view: "flame", by: dimension, focus: method }),
        action("Set as root", { root: exactName(scene.state, method), focus: null }),
      ];
    }
    const flag = dimension === "pool" ? "thread" : dimension;
    if (
      ["thread", "request", "state", "cause", "tlab", "class"].includes(flag) &&
      appliesTo(flag, metric)
    ) {
      const exact = dimension === "pool" ? exactPool : exactName;
      const value = ["state", "cause", "tlab"].includes(flag) ? name : exact(scene.state, name);
      return [
        action(`Show only this ${dimension}`, { [flag]: value }),
        action("Flame graph", { [flag]: value, view: "flame" }),
      ];
    }
    if (OF_SCOPES.includes(dimension)) {
      const methods = action("Show its methods", {
        view: "hotspots",
        by: `${dimension},method`,
        search: name,
      });
      // Neither a name in brackets nor a pattern can stand for a jar or a package.
      return name.startsWith("[") || scene.state.has("regex")
        ? [methods]
        : [
            action("Show only what runs under it, by method", {
              view: "hotspots",
              by: null,
              search: null,
              own: name,
            }),
            action("Flame graph", { view: "flame", own: name }),
            action("Hide", { hide: [...scene.state.all("hide"), name] }),
          ];
    }
    return [];
  };
}
