/** The keys that work everywhere, and the dialog that lists them all. */
import { navigate } from "../state";
import type { View } from "../views/view";
import { button } from "./controls";
import { definitionList, element } from "./dom";
import { hideTooltip } from "./tooltip";

const HELP: [string, string][] = [
  ["Drag on the timeline", "Select a window. Drag an edge to move it."],
  ["Shift + drag, or Compare", "Select a second window, and compare the two"],
  ["Click a phase", "Select it; with Shift, compare with it"],
  ["Click a GC pause", "Explain it"],
  ["← → on the timeline", "Move the window; with Shift, resize it"],
  ["1 to 9", "Choose a view"],
  ["/", "Search"],
  ["Arrows in a flame graph", "Go to a caller, a callee or a neighbour"],
  ["Enter, F, R in a flame graph", "Zoom to the frame, focus on it, or set it as root"],
  ["Escape", "Close a box, end a zoom or a focus, or else clear the windows"],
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

/** Closes the first box that is open. Only if none is does it clear the windows. */
function closeOrClear(): void {
  const buttons = [...document.querySelectorAll<HTMLElement>("button.closes")];
  const close = buttons.find((each) => each.offsetParent !== null);
  if (close) {
    close.click();
  } else {
    navigate({ window: null, baseline: null });
  }
}

export function listenForKeys(views: () => View[], search: HTMLElement): void {
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      hideTooltip();
    }
    const taker = event.key === "Escape" ? "#search, .field, dialog" : "input, select, dialog";
    const isTaken = event.target instanceof Element && event.target.closest(taker);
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
      closeOrClear();
    }
  });
}
