/** The windows as text, with the buttons that compare, zoom and clear them. */
import { navigate, type State } from "../state";
import { button, textField } from "../ui/controls";
import type { Child } from "../ui/dom";
import type { Brush } from "./brush";

function field(state: State, key: string, title: string): HTMLElement {
  const { label, input } = textField(state, key, title);
  input.classList.add("window-field", key);
  input.placeholder = "drag below, or 10s..20s";
  input.title = "As on the command line: 10s..20s, 30s+1s, -10s.. or ISO times";
  return label;
}

/** The button, and the field in which the second window can be typed while it is pressed. */
function compareControls(state: State, brush: Brush): Child[] {
  const before = field(state, "baseline", "Before");
  const compare = button(
    "Compare",
    "Drag or type a second window. Shift + drag does the same.",
    () => {
      brush.isArmed = !brush.isArmed;
      show();
      before.querySelector("input")?.focus();
    },
  );
  const show = () => {
    compare.ariaPressed = String(brush.isArmed);
    compare.classList.toggle("closes", brush.isArmed);
    before.hidden = !brush.isArmed;
  };
  before.onkeydown = ({ key }) => {
    if (key === "Escape") {
      compare.click();
      compare.focus();
    }
  };
  show();
  return [compare, before];
}

export function windowBar(state: State, brush: Brush): Child[] {
  const [selected, baseline, zoom] = [
    state.get("window"),
    state.get("baseline"),
    state.get("zoom"),
  ];
  brush.isArmed &&= selected !== "" && baseline === "";
  const swap = () => navigate({ window: baseline, baseline: selected || "0s.." });
  return [
    baseline && field(state, "baseline", "Before"),
    field(state, "window", baseline ? "After" : "Window"),
    ...(selected && !baseline ? compareControls(state, brush) : []),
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
