/** Builds elements. A string always becomes text, never markup. */

export type Child = Node | string | null | false | undefined;
type Tags = HTMLElementTagNameMap;

function nodes(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}

export function element<Tag extends keyof Tags>(
  tag: Tag,
  classOrProperties: string | Partial<Tags[Tag]> = {},
  ...children: Child[]
): Tags[Tag] {
  const properties =
    typeof classOrProperties === "string" ? { className: classOrProperties } : classOrProperties;
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...nodes(children));
  return made;
}

export function svgElement(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: Child[]
): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, String(value)));
  made.append(...nodes(children));
  return made;
}

export function definitionList(className: string, fields: [Child, string][]): HTMLElement {
  const items = fields.flatMap(([term, text]) => [
    element("dt", {}, term),
    element("dd", {}, text),
  ]);
  return element("dl", className, ...items);
}

/** The element of the same id; or without one, the first of the same kind that reads the same. */
function successorOf(old: Element, parent: Element): HTMLElement | null | undefined {
  return old.id
    ? document.getElementById(old.id)
    : [...parent.querySelectorAll<HTMLElement>(old.localName)].find(
        (each) => each.className === old.className && each.textContent === old.textContent,
      );
}

/** Replaces the children. If one of them had the keyboard, its successor gets it, with the caret. */
export function redraw(parent: Element, ...children: Child[]): void {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...nodes(children));
  const successor = focused && successorOf(focused, parent);
  successor?.focus({ preventScroll: true });
  if (focused instanceof HTMLInputElement && successor instanceof HTMLInputElement) {
    successor.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
}

/** The value of a colour in style/theme.css, for a canvas. */
export function themeColour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Calls `draw` once the element is on the page, and when its width changes, until `signal`. */
export function whenSized(
  target: Element,
  signal: AbortSignal,
  draw: (width: number) => void,
): void {
  let drawnWidth = 0;
  const observer = new ResizeObserver(() => {
    if (target.clientWidth > 0 && target.clientWidth !== drawnWidth) {
      drawnWidth = target.clientWidth;
      draw(drawnWidth);
    }
  });
  observer.observe(target);
  signal.addEventListener("abort", () => observer.disconnect());
}

/** Clears the canvas to this size in CSS pixels, at the screen's resolution. */
export function prepareCanvas(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
): CanvasRenderingContext2D {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  if (!context) {
    throw new Error("the browser cannot draw on a canvas");
  }
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
