/** A lit chip narrows its view, but not always each card of it. Such a card says so. */
import { appliesTo, FILTERS } from "../filters";
import type { Scene } from "../scene";
import { type Child, element } from "../ui/dom";

/** Names those of the flags whose chips are lit; nothing if none is. */
export function notNarrowedBy(scene: Scene, flags: string[]): Child {
  const lit = flags.filter((flag) => scene.obeys(flag) && scene.filter(flag).length > 0);
  return lit.length > 0 && element("p", "hint", `Not narrowed by ${lit.join(" or ")}.`);
}

/** The same for a card about this metric, whose questions leave out the filters that do not fit. */
export function unfitFilters(scene: Scene, metric: string): Child {
  const unfit = FILTERS.map(({ flag }) => flag).filter((flag) => !appliesTo(flag, metric));
  return notNarrowedBy(scene, unfit);
}
