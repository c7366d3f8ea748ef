import { amend, type State } from "../state";
import { button } from "./controls";

export const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark(): boolean {
  return document.documentElement.dataset.theme === "dark";
}

export function applyTheme(state: State): void {
  document.documentElement.dataset.theme =
    state.get("theme") || (systemIsDark.matches ? "dark" : "light");
}

export function themeButton(): HTMLElement {
  return button("Theme", "Switch between light and dark", () =>
    amend({ theme: isDark() ? "light" : "dark" }),
  );
}
