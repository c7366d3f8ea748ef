/** The keys that work everywhere, and the dialog that lists them all. */
import { navigate } from "../state";
import type { View } from "../views/view";
import { button } from "./controls";
import { definitionList, element } from "./dom";

const HELP: [string, string][] = [
  ["Drag on the timeline", "Select a window. Drag an edge to move it."],
  ["Shift + drag, or Compare", "Select a second window, and compare the two"],
  ["Click a phase", "Select it; with Shift, compare with it"],
  ["Click a GC pause", "Explain it"],
  ["← → on the timeline", "Move the window; with Shift, resize it"],
  ["1 to 8", "Choose a view"],
  ["/", "Search"],
  ["Arrows in a flame graph", "Go to a caller, a callee or a neighbour"],
  ["Enter, F, R in a flame graph", "Zoom to the frame, focus on it, or set it as root"],
  ["Escape", "Undo the zoom of a flame graph, or clear the windows"],
  ["Back", "Undo any step. The address holds the whole selection."],
];

export function helpButton(): HTMLElement {
  const dialog = element(
    "dialog",
    {},
    element("h2", {}, "Mouse and keyboard"),
    definitionList("record", HELP),
  );
  dialog.append(button("Close", "", () => dialog.close()));
  return element(
    "span",
    {},
    button("Help", "Mouse and keyboard", () => dialog.showModal()),
    dialog,
  );
}

export function listenForKeys(views: () => View[], search: HTMLElement): void {
  addEventListener("keydown", (event) => {
    const isTaken =
      event.target instanceof Element && event.target.closest("input, select, dialog");
    if (isTaken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    const view = views()[Number(event.key) - 1];
    if (view) {
      navigate({ view: view.name });
    } else if (event.key === "/") {
      event.preventDefault();
      search.focus();
    } else if (event.key === "Escape") {
      navigate({ window: null, baseline: null });
    }
  });
}
