import { type Child, definitionList, element, redraw } from "./dom";

const MARGIN = 14;
const box = element("div", { id: "tooltip", role: "tooltip", hidden: true });

interface Point {
  clientX: number;
  clientY: number;
}

let shownAt: Point = { clientX: 0, clientY: 0 };

export function hideTooltip(): void {
  box.hidden = true;
}

/** Has whatever lies at the point describe itself, as if the pointer had moved there. */
function describe({ clientX, clientY }: Point): void {
  hideTooltip();
  document
    .elementFromPoint(clientX, clientY)
    ?.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, bubbles: true }));
}

/** Call it after a drawing: a tooltip that is shown then tells of what is under it now. */
export function renewTooltip(): void {
  if (!box.hidden) {
    describe(shownAt);
  }
}

/** A finger cannot hover, so a tap shows the tooltip until the next touch. */
export function listenForTaps(): void {
  let isTouch = false;
  addEventListener("pointerdown", ({ pointerType }) => {
    isTouch = pointerType === "touch";
    if (isTouch) {
      hideTooltip();
    }
  });
  addEventListener("click", (event) => isTouch && describe(event));
}

export function showTooltip(at: Point, title: string, fields: [Child, string][], hint = ""): void {
  redraw(
    box,
    element("strong", {}, title),
    definitionList("", fields),
    hint && element("small", {}, hint),
  );
  shownAt = at;
  box.hidden = false;
  document.body.append(box);
  const place = (point: number, size: number, room: number) =>
    `${Math.max(0, point + MARGIN + size > room ? point - MARGIN - size : point + MARGIN)}px`;
  box.style.left = place(at.clientX, box.offsetWidth, innerWidth);
  box.style.top = place(at.clientY, box.offsetHeight, innerHeight);
}
