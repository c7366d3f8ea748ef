/** Where the page is scrolled to. */
import type { State } from "../state";

/** The padding under the last card, and some to spare. */
const END_PIXELS = 60;
/** Of what is brought into view, at least this much must be seen, or all of it. */
const SEEN_PIXELS = 240;

/** Whether nothing comes after the element, in the part of the page that scrolls it. */
export function endsPage(target: Element): boolean {
  const part = target.closest("main");
  if (!part || target.closest("[data-scrolls]")) {
    return false;
  }
  const bottom = target.getBoundingClientRect().bottom - part.getBoundingClientRect().top;
  return part.scrollHeight - part.scrollTop - bottom < END_PIXELS;
}

/**
 * Marks a part that scrolls by itself. Its successor with the same key keeps its place; with a new
 * key, it starts with `centre` in its middle.
 */
export function scrolling(part: HTMLElement, key: string, centre?: Element | null): HTMLElement {
  part.dataset.scrolls = key;
  centre?.classList.add("centre");
  return part;
}

function scrollingParts(main: HTMLElement): HTMLElement[] {
  return [...main.querySelectorAll<HTMLElement>("[data-scrolls]")];
}

function showCentre(part: HTMLElement): void {
  const centre = [...part.querySelectorAll(".centre")].find(
    (each) => each.closest("[data-scrolls]") === part,
  );
  if (centre) {
    const [inner, outer] = [centre.getBoundingClientRect(), part.getBoundingClientRect()];
    part.scrollBy(
      Math.max(0, (inner.left + inner.right - outer.left - outer.right) / 2) *
        Number(inner.width < outer.width),
      (inner.top + inner.bottom - outer.top - outer.bottom) / 2,
    );
  }
}

function isSeen(main: HTMLElement, target: Element): boolean {
  const [inner, outer] = [target.getBoundingClientRect(), main.getBoundingClientRect()];
  const [top, bottom] = [Math.max(outer.top, 0), Math.min(outer.bottom, innerHeight)];
  return inner.top >= top && Math.min(inner.bottom, inner.top + SEEN_PIXELS) <= bottom;
}

/** `name` is an element's id, or a table's. */
function bringIntoView(main: HTMLElement, name: string): Element | null {
  const quoted = CSS.escape(name);
  const found = main.querySelector(`#${quoted}, [data-table="${quoted}"]`);
  const target = found?.closest(".card") ?? found;
  if (target && !isSeen(main, target)) {
    target.scrollIntoView();
  }
  return target;
}

function showFirstMatch(main: HTMLElement): void {
  const match = main.querySelector("#calls .match");
  if (match && !isSeen(main, match)) {
    match.scrollIntoView({ block: "center" });
  }
}

/**
 * Call it before `main` is drawn anew. The result scrolls the new content: to what the state's
 * "show" names, to a method or a request that has just been chosen, to the first match of a new
 * search, or else to where the user was. Another view starts at its top.
 */
export function keepPlace(main: HTMLElement, shown: State | undefined, state: State): () => void {
  const isSameView = shown?.get("view") === state.get("view");
  const top = isSameView ? main.scrollTop : 0;
  // On a small screen, the whole page scrolls.
  const tabsTop = document.getElementById("header")?.offsetTop ?? 0;
  const pageTop = isSameView ? scrollY : Math.min(scrollY, tabsTop);
  const places = new Map(
    scrollingParts(main).map((part) => [
      part.dataset.scrolls,
      { left: part.scrollLeft, top: part.scrollTop },
    ]),
  );
  const isNew = (key: string) =>
    state.has(key) && !(isSameView && shown?.get(key) === state.get(key));
  return () => {
    main.scrollTop = top;
    scrollTo(0, pageTop);
    for (const part of scrollingParts(main)) {
      const place = places.get(part.dataset.scrolls);
      if (place) {
        part.scrollTo(place);
      } else {
        showCentre(part);
      }
    }
    if (isNew("show")) {
      bringIntoView(main, state.get("show"))?.classList.add("evidence");
      return;
    }
    const chosen =
      ((isNew("focus") || isNew("line")) && bringIntoView(main, "method")) ||
      (isNew("one") && bringIntoView(main, "one-request"));
    if (!chosen && isNew("search")) {
      showFirstMatch(main);
    }
  };
}
