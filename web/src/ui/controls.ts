/** The small parts of views. A control has an id, so that it keeps the keyboard over a redraw. */
import { type Changes, navigate, type State } from "../state";
import { type Child, element } from "./dom";

export function button(label: string, title: string, onclick: () => void): HTMLButtonElement {
  return element(
    "button",
    { type: "button", id: `button-${label.replaceAll(" ", "-")}`, title, onclick },
    label,
  );
}

/** A button that Escape presses too; of several on the page, the first. */
export function closeButton(label: string, onclick: () => void): HTMLButtonElement {
  const made = button(label, "Escape", onclick);
  made.classList.add("closes");
  return made;
}

/** Switches a key of the state on and off. */
export function toggle(state: State, key: string, label: string, title: string): HTMLElement {
  const made = button(label, title, () => navigate({ [key]: !state.has(key) }));
  made.ariaPressed = String(state.has(key));
  return made;
}

/** Chooses the value of a key of the state, from labels by value. */
export function picker(
  key: string,
  label: string,
  choices: Iterable<[string, string]>,
  chosen: string,
  choose = (value: string) => navigate({ [key]: value }),
): HTMLElement {
  const all = new Map(choices);
  all.set(chosen, all.get(chosen) ?? chosen);
  const options = [...all].map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  const select = element("select", { id: `pick-${key}` }, ...options);
  select.onchange = () => choose(select.value);
  return element("label", {}, label, select);
}

/** Sets a key of the state to what is typed, together with `also`. */
export function textField(
  state: State,
  key: string,
  title: string,
  also: Changes = {},
): { label: HTMLElement; input: HTMLInputElement } {
  const input = element("input", {
    id: `field-${key}`,
    className: "field",
    defaultValue: state.get(key),
    spellcheck: false,
  });
  input.onchange = () => {
    const value = input.value.trim().replace(/^@/, "");
    input.defaultValue = input.value;
    // Not at once: a redraw must not remove the field while it is losing the keyboard.
    setTimeout(() => navigate({ ...also, [key]: value }));
  };
  input.onkeydown = ({ key: pressed }) => {
    if (pressed === "Escape") {
      input.value = state.get(key);
      input.blur();
    }
  };
  return { label: element("label", {}, title, input), input };
}

export function toolbar(...children: Child[]): HTMLElement {
  return element("div", "toolbar", ...children);
}

export function card(title: Child, ...children: Child[]): HTMLElement {
  return element("section", "card", title && element("h2", {}, title), ...children);
}

export function empty(...text: Child[]): HTMLElement {
  return element("p", "empty", ...text);
}

export function swatch(colour: string): HTMLElement {
  const made = element("i", "swatch");
  made.style.background = colour;
  return made;
}

export function legendEntry(label: string, colour: string): HTMLElement {
  return element("span", {}, swatch(colour), label);
}

/** From CSS colours by label. */
export function legend(entries: Iterable<[string, string]>): HTMLElement {
  const items = [...entries].map(([label, colour]) => legendEntry(label, colour));
  return element("div", "legend", ...items);
}
