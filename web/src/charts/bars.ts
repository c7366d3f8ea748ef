import { element } from "../ui/dom";

export interface Bar {
  label: string;
  value: number;
  text: string;
  colour?: string;
}

/** Horizontal bars, each with its label and its figure. */
export function barChart(
  bars: Bar[],
  most = Math.max(...bars.map(({ value }) => value)),
): HTMLElement {
  const cells = bars.flatMap(({ label, value, text, colour = "accent" }) => {
    const bar = element("i");
    bar.style.width = value > 0 ? `max(2px, ${(100 * value) / most}%)` : "0";
    bar.style.background = `var(--${colour})`;
    return [element("span", {}, label), element("div", {}, bar), element("span", "figure", text)];
  });
  return element("div", "bars", ...cells);
}
