import { type Child, element, redraw } from "./dom";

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
  const list = fields.flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value),
  ]);
  redraw(
    box,
    element("strong", {}, title),
    element("dl", {}, ...list),
    hint && element("small", {}, hint),
  );
  box.hidden = false;
  document.body.append(box);
  const place = (point: number, size: number, room: number) =>
    `${Math.max(0, point + MARGIN + size > room ? point - MARGIN - size : point + MARGIN)}px`;
  box.style.left = place(at.clientX, box.offsetWidth, innerWidth);
  box.style.top = place(at.clientY, box.offsetHeight, innerHeight);
}
