import type { Scene } from "../scene";
import { type Child, element } from "../ui/dom";

/** Points from the CPU time of slow requests to their wall time, where the input has that. */
export function wallTimeLink({ state, metric, metrics }: Scene): Child {
  return (
    state.has("slower-than") &&
    metric === "cpu" &&
    metrics.has("wall") &&
    element(
      "p",
      "hint",
      "CPU time leaves out what these requests waited for. ",
      element("a", { href: state.link({ metric: "wall" }) }, "Show their wall time"),
    )
  );
}
