import { type Child, definitionList, element, redraw } from "./dom";

const MARGIN = 14;
const box = element("div", { id: "tooltip", role: "tooltip", hidden: true });

export function hideTooltip(): void {
  box.hidden = true;
}

export function showTooltip(
  at: { clientX: number; clientY: number },
  title: string,
  fields: [Child, string][],
  hint = "",
): void {
  redraw(
    box,
    element("strong", {}, title),
    definitionList("", fields),
    hint && element("small", {}, hint),
  );
  box.hidden = false;
  document.body.append(box);
  const place = (point: number, size: number, room: number) =>
    `${Math.max(0, point + MARGIN + size > room ? point - MARGIN - size : point + MARGIN)}px`;
  box.style.left = place(at.clientX, box.offsetWidth, innerWidth);
  box.style.top = place(at.clientY, box.offsetHeight, innerHeight);
}
