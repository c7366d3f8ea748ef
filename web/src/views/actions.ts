/** What a click on a row's name does, by what the rows are grouped by. */
import type { Row } from "../data/answer";
import { appliesTo } from "../filters";
import type { Scene } from "../scene";
import type { Changes } from "../state";
import type { Action } from "../ui/table";

const OF_CODE = ["method", "line", "site", "own"];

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
    const standsForThreads = dimension === "own" && name.startsWith("[");
    if (name === "[unknown]" || name === "[no request]" || standsForThreads) {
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
        }),
        action("Flame graph", { view: "flame", focus: method }),
        action("Set as root", { root: method, focus: null }),
      ];
    }
    const flag = dimension === "pool" ? "thread" : dimension;
    if (["thread", "request", "state", "tlab", "class"].includes(flag) && appliesTo(flag, metric)) {
      return [
        action(`Show only this ${dimension}`, { [flag]: name }),
        action("Flame graph", { [flag]: name, view: "flame" }),
      ];
    }
    return [];
  };
}
