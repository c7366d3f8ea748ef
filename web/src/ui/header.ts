/** The tabs, and the part of the selection that is not time. */
import { FILTERS } from "../filters";
import type { Scene } from "../scene";
import { navigate, State } from "../state";
import type { View } from "../views/view";
import { button, closeButton, picker } from "./controls";
import { element, redraw } from "./dom";

const TYPING_PAUSE_MS = 150;
const TYPED_FILTERS = FILTERS.filter(({ prompt }) => prompt);
const STATES = ["running", "blocked", "waiting", "parked", "sleeping", "io"];

function chips(scene: Scene): HTMLElement[] {
  return FILTERS.flatMap(({ flag }) =>
    scene.filter(flag).map((value) => {
      const applies = scene.obeys(flag);
      const title = `${applies ? "" : "It does not narrow what is shown here. "}Remove ${flag}: ${value}`;
      const onclick = () =>
        navigate({ [flag]: scene.state.all(flag).filter((each) => each !== value) });
      const className = applies ? "chip" : "chip unused";
      return element(
        "button",
        { className, title, onclick },
        element("b", {}, flag),
        element("span", {}, value),
      );
    }),
  );
}

function labelPicker(scene: Scene): HTMLElement | null {
  const { state } = scene;
  const choices = (names: string[]) =>
    new Map([["", "any"], ...names.map((name): [string, string] => [name, name])]);
  if (scene.obeys("state")) {
    return picker(
      "state",
      "State",
      choices(STATES).set("blocked,waiting,parked,sleeping,io", "not running"),
      state.all("state").join(),
    );
  }
  return scene.obeys("tlab")
    ? picker("tlab", "TLAB", choices(["inside", "outside"]), state.get("tlab"))
    : null;
}

export class Header {
  private readonly tabs = element("nav", { ariaLabel: "Views" });
  private readonly pickers = element("div", "group");
  private readonly filters = element("div", "group chips");
  private readonly kinds = element(
    "select",
    { ariaLabel: "Kind of filter" },
    ...TYPED_FILTERS.map(({ flag, prompt }) => element("option", { value: flag }, prompt)),
  );
  private readonly filterName = element("input", {
    ariaLabel: "Name to filter by",
    placeholder: "Name, then Enter",
    spellcheck: false,
  });
  private readonly adder = element(
    "div",
    { className: "group", hidden: true },
    this.kinds,
    this.filterName,
    closeButton("Cancel", () => {
      this.adder.hidden = true;
      document.getElementById("button-Filter")?.focus();
    }),
  );
  readonly search = element("input", {
    id: "search",
    type: "search",
    ariaLabel: "Search",
    placeholder: "Search  /",
    spellcheck: false,
  });
  readonly root: HTMLElement;
  private typingTimer = 0;
  /** Names the current search, whose letters are one step for Back. */
  private typing = "";

  constructor(private readonly views: () => View[]) {
    const add = button("Filter", "Narrow every view to a thread, method, class or package", () => {
      this.adder.hidden = !this.adder.hidden;
      this.filterName.focus();
    });
    this.root = element(
      "div",
      { id: "header" },
      this.tabs,
      this.pickers,
      this.search,
      add,
      this.adder,
      this.filters,
    );
    this.search.onfocus = ({ timeStamp }) => (this.typing = `search ${timeStamp}`);
    addEventListener("popstate", () => {
      clearTimeout(this.typingTimer);
      this.search.value = new State().get("search");
    });
    this.search.oninput = () => {
      clearTimeout(this.typingTimer);
      this.typingTimer = setTimeout(
        () => navigate({ search: this.search.value }, this.typing),
        TYPING_PAUSE_MS,
      );
    };
  }

  show(scene: Scene, current: View): void {
    const { state } = scene;
    const tab = (view: View, index: number) =>
      element(
        "a",
        {
          id: `tab-${view.name}`,
          href: state.link({ view: view.name }),
          title: `Key ${index + 1}`,
          ariaCurrent: view === current ? "page" : null,
        },
        view.title,
      );
    redraw(this.tabs, ...this.views().map(tab));
    redraw(
      this.pickers,
      ...(scene.metrics.size > 0
        ? [picker("metric", "Metric", scene.metrics, scene.metric), labelPicker(scene)]
        : []),
    );
    redraw(this.filters, ...chips(scene));
    if (document.activeElement !== this.search) {
      this.search.value = state.get("search");
    }
    this.filterName.onkeydown = ({ key }) => {
      const filter = TYPED_FILTERS[this.kinds.selectedIndex];
      const name = this.filterName.value.trim();
      if (key === "Enter" && filter && name) {
        this.filterName.value = "";
        this.adder.hidden = true;
        navigate({ [filter.flag]: filter.takesOne ? name : [...state.all(filter.flag), name] });
      }
    };
  }
}
