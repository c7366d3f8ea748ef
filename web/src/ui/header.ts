/** The tabs, and the part of the selection that is not time. */
import { appliesTo, type Scene } from "../scene";
import { navigate } from "../state";
import type { View } from "../views/view";
import { button, picker } from "./controls";
import { element, redraw } from "./dom";

const TYPING_PAUSE_MS = 150;
const CHIP_KEYS = [
  "thread",
  "not-thread",
  "request",
  "slower-than",
  "state",
  "cause",
  "tlab",
  "class",
  "root",
  "hide",
  "own",
  "java",
  "regex",
];
const STATES = ["running", "blocked", "waiting", "parked", "sleeping", "io"];

/** The filters that are typed, with their prompts. */
const FILTERS = new Map([
  ["thread", "Thread or pool"],
  ["not-thread", "Without thread or pool"],
  ["request", "Request"],
  ["slower-than", "Slower than (200ms or p99)"],
  ["cause", "Cause of wall time (cpu, runnable, gc, lock...)"],
  ["root", "Root method"],
  ["class", "Class"],
  ["hide", "Hide package"],
  ["own", "Only package"],
]);

function chips(scene: Scene): HTMLElement[] {
  return [...CHIP_KEYS, ...(scene.selection ? [] : ["label"])].flatMap((key) =>
    scene.state.all(key).map((value, _, values) => {
      const applies = appliesTo(key, scene.metric);
      const title = applies ? `Remove ${key}: ${value}` : `This metric has no ${key}`;
      const onclick = () => navigate({ [key]: values.filter((each) => each !== value) });
      const className = applies ? "chip" : "chip unused";
      return element(
        "button",
        { className, title, onclick },
        element("b", {}, key),
        element("span", {}, value),
      );
    }),
  );
}

function labelPicker(scene: Scene): HTMLElement | null {
  const { state, metric } = scene;
  const choices = (names: string[]) =>
    new Map([["", "any"], ...names.map((name): [string, string] => [name, name])]);
  if (appliesTo("state", metric)) {
    return picker(
      "state",
      "State",
      choices(STATES).set("blocked,waiting,parked,sleeping,io", "not running"),
      state.all("state").join(),
    );
  }
  return appliesTo("tlab", metric)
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
    ...[...FILTERS].map(([value, text]) => element("option", { value }, text)),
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
    this.search.oninput = () => {
      clearTimeout(this.typingTimer);
      this.typingTimer = setTimeout(
        () => navigate({ search: this.search.value }, true),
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
      const [kind, name] = [this.kinds.value, this.filterName.value.trim()];
      if (key === "Enter" && name) {
        this.filterName.value = "";
        this.adder.hidden = true;
        navigate({
          [kind]: ["root", "slower-than"].includes(kind) ? name : [...state.all(kind), name],
        });
      }
    };
  }
}
