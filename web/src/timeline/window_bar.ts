/** The windows as text, with the buttons that compare, zoom and clear them. */
import { navigate, type State } from "../state";
import { button, textField } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import type { Brush } from "./brush";

function field(state: State, key: string, title: string): HTMLElement {
  const { label, input } = textField(state, key, title);
  input.classList.add("window-field", key);
  input.placeholder = "drag below, or 10s..20s";
  input.title = "As on the command line: 10s..20s, 30s+1s, -10s.. or ISO times";
  return label;
}

function compareButton(brush: Brush): Child[] {
  const hint = element(
    "span",
    { className: "hint", hidden: !brush.isArmed },
    "Now drag a second window",
  );
  const compare = button("Compare", "Select a second window. Shift + drag does the same.", () => {
    brush.isArmed = !brush.isArmed;
    compare.ariaPressed = String(brush.isArmed);
    hint.hidden = !brush.isArmed;
  });
  compare.ariaPressed = String(brush.isArmed);
  return [compare, hint];
}

export function windowBar(state: State, brush: Brush): Child[] {
  const [selected, baseline, zoom] = [
    state.get("window"),
    state.get("baseline"),
    state.get("zoom"),
  ];
  const swap = () => navigate({ window: baseline, baseline: selected || "0s.." });
  return [
    baseline && field(state, "baseline", "Before"),
    field(state, "window", baseline ? "After" : "Window"),
    ...(selected && !baseline ? compareButton(brush) : []),
    baseline && button("Swap", "Exchange before and after", swap),
    baseline &&
      button("Stop comparing", "Keep only the second window", () => navigate({ baseline: null })),
    selected &&
      selected !== zoom &&
      !baseline &&
      button("Zoom", "Fill the timeline with the window", () => navigate({ zoom: selected })),
    zoom && button("Zoom out", "Show the whole input", () => navigate({ zoom: null })),
    (selected || baseline) &&
      button("Clear", "Select the whole input (Escape)", () =>
        navigate({ window: null, baseline: null }),
      ),
  ];
}
