/** A result's table or tree: sortable, searchable, and with actions on its names. */
import { type Column, isKnown, type Row, type Table } from "../data/answer";
import { navigate, State } from "../state";
import { empty } from "./controls";
import { type Child, element, redraw } from "./dom";
import { foldLink } from "./folds";
import { format, packageOf, polish } from "./format";
import {
  foldKey,
  isFold,
  type Item,
  mainPath,
  outlineOf,
  rowMatches,
  sorted,
  type Sorting,
  sortingOf,
  sortingText,
  withFirst,
} from "./outline";
import { endsPage } from "./scroll";

export interface Action {
  label: string;
  link: string;
}

export interface TableOptions {
  /** Tables with one id share their open rows, and their order: the state's key sort-ID. */
  id: string;
  search?: string;
  /** The first is the name's own link. */
  actions?: (row: Row) => Action[];
  /** How many levels of the heaviest path are open at first. */
  openLevels?: number;
  /** The name of a top-level row that comes first, and so starts that path. */
  first?: string;
  /** How many rows are drawn at first. */
  firstRows?: number;
  /** What was searched, to end the sentence "“x” is not among ...". */
  among?: string;
  /** Rows in which a rise is the gain, and a fall the loss. */
  gainsByRising?: (row: Row) => boolean;
  /** Rows that are marked. */
  isCurrent?: (row: Row) => boolean;
}

interface Habits {
  open: Map<string, boolean>;
  /** How many rows are drawn. It doubles each time the user asks for more. */
  limit: number;
}

const FIRST_ROWS = 50;
const habitsById = new Map<string, Habits>();
const ACRONYMS = /\b(cpu|tlab|io|gc)\b/gi;

export function heading(title: string): string {
  const words = polish(title).trim().toLowerCase().replaceAll(" > ", " › ");
  return (words.charAt(0).toUpperCase() + words.slice(1)).replace(ACRONYMS, (word) =>
    word.toUpperCase(),
  );
}

/** The package is quieter than the class and the method. A long name is cut at its start. */
function nameText(name: string): HTMLElement {
  const packageName = packageOf(name);
  return element(
    "bdi",
    { dir: "ltr" },
    element("span", "package", packageName),
    name.slice(packageName.length),
  );
}

class TableView {
  readonly root = element("table", "rows");
  private readonly shown: [Column, number][];
  private readonly top: Item[];
  private readonly habits: Habits;
  private readonly sorting?: Sorting;
  private readonly openAtFirst: Set<string>;
  /** Adds rows when the user scrolls to the last one, unless that would push something away. */
  private nearEnd?: IntersectionObserver;

  constructor(
    private readonly table: Table,
    private readonly options: TableOptions,
  ) {
    const id = `${options.id} ${table.columns.map((column) => column.title).join()}`;
    this.habits = habitsById.get(id) ?? { open: new Map(), limit: options.firstRows ?? FIRST_ROWS };
    habitsById.set(id, this.habits);
    this.sorting = sortingOf(new State().get(`sort-${options.id}`), table.columns);
    this.shown = table.columns
      .map((column, index): [Column, number] => [column, index])
      .filter(([column]) => column.title !== null && column.unit !== "drawing")
      .filter(([, index]) => table.rows.some(({ cells }) => isKnown(cells[index])));
    this.top = withFirst(outlineOf(table.rows, options.search ?? ""), options.first);
    this.openAtFirst = mainPath(this.top, options.openLevels ?? 0);
    this.root.dataset.table = options.id;
    this.reachFirstMatch();
    this.draw();
  }

  private get inline(): [Column, number][] {
    return this.shown.filter(([column]) => !column.hasOwnLine);
  }

  private isMatch({ row }: Item): boolean {
    return !isFold(row) && rowMatches(row, this.options.search ?? "");
  }

  /** In a deep tree, the way to a match can be longer than the rows that are drawn at first. */
  private reachFirstMatch(): void {
    const rows = this.options.search && this.table.shape === "tree" ? this.visible(Infinity) : [];
    const position = rows.findIndex((item) => this.isMatch(item));
    while (this.habits.limit <= position) {
      this.habits.limit *= 2;
    }
  }

  private isOpen(item: Item): boolean {
    const leadsToMatch = item.children.some((child) => child.holdsMatch);
    return this.habits.open.get(item.path) ?? (leadsToMatch || this.openAtFirst.has(item.path));
  }

  /** Opening a row goes on through rows that have one child. */
  private setOpen(item: Item, isOpen: boolean): void {
    for (
      let each: Item | undefined = item;
      each;
      each = isOpen && each.children.length === 1 ? each.children[0] : undefined
    ) {
      this.habits.open.set(each.path, isOpen);
    }
    this.draw();
  }

  /** The rows to draw, and one more if there is one. */
  private visible(limit = this.habits.limit): Item[] {
    const narrowed = (items: Item[]) => {
      const found = items.filter((item) => item.holdsMatch);
      return sorted(found.length > 0 ? found : items, this.sorting).toReversed();
    };
    const items: Item[] = [];
    const waiting = narrowed(this.top);
    for (let item = waiting.pop(); item && items.length <= limit; item = waiting.pop()) {
      items.push(item);
      if (this.isOpen(item)) {
        waiting.push(...narrowed(item.children));
      }
    }
    return items;
  }

  private header([column, index]: [Column, number]): HTMLElement {
    const { sorting } = this;
    const direction = sorting?.column === index ? sorting.direction : 0;
    const onclick = () => {
      const first = column.isText ? 1 : -1;
      const next = direction === first ? -first : first;
      navigate({ [`sort-${this.options.id}`]: sortingText(column, next) });
    };
    const title = heading(column.title ?? "");
    const ariaSort = ["descending", null, "ascending"][direction + 1];
    const id = `sort-${this.options.id}-${index}`;
    return element(
      "th",
      { className: cellClass(column), ariaSort },
      title && element("button", { id, onclick }, title),
    );
  }

  private twisty(item: Item, position: number): HTMLElement {
    const isOpen = this.isOpen(item);
    if (item.children.length === 0) {
      return element("span", "twisty");
    }
    return element("button", {
      id: `open-${this.options.id}-${position}`,
      className: "twisty",
      ariaLabel: `Rows under ${item.row.text("name")}`,
      ariaExpanded: String(isOpen),
      onclick: () => this.setOpen(item, !isOpen),
    });
  }

  private nameCell(item: Item, position: number): HTMLElement {
    const name = item.row.text("name");
    const [main, ...others] = isFold(item.row)
      ? [
          {
            label: "Show these rows",
            link: foldLink(new State(), this.options.id, foldKey(item.parent)),
          },
        ]
      : (this.options.actions?.(item.row) ?? []);
    const label = main
      ? element(
          "a",
          { className: "label", href: main.link, title: `${name}\n${main.label}` },
          nameText(name),
        )
      : element("span", { className: "label", title: name }, nameText(name));
    label.classList.toggle("match", this.isMatch(item));
    label.classList.toggle("fold", isFold(item.row));
    const line = element(
      "div",
      "line",
      this.table.shape === "tree" && this.twisty(item, position),
      label,
      ...others.map((action) =>
        element("a", { className: "action", href: action.link }, action.label),
      ),
    );
    line.style.setProperty("--depth", String(item.row.depth));
    if (!name) {
      line.dataset.standIn = `[${item.row.cells.find((cell) => typeof cell === "string") ?? ""}]`;
    }
    return element("td", "name main", line);
  }

  private lines(item: Item, position: number): HTMLElement[] {
    const { row } = item;
    const cells = this.inline.map(([column, index]) =>
      column.key === "name" ? this.nameCell(item, position) : valueCell(column, row, index),
    );
    const main = element("tr", {}, ...cells);
    main.classList.toggle("gains-by-rising", this.options.gainsByRising?.(row) ?? false);
    main.classList.toggle("current", this.options.isCurrent?.(row) ?? false);
    main.classList.toggle("noise", row.number("significant") === 0);
    const details = this.shown
      .filter(([column, index]) => column.hasOwnLine && row.cells[index])
      .map(([column, index]) => {
        const text = [
          element("b", {}, `${column.title?.trim()} `),
          format(row.cells[index], column),
        ];
        return element("tr", "detail", element("td", { colSpan: cells.length }, ...text));
      });
    return [main, ...details];
  }

  private draw(): void {
    const items = this.visible();
    const showMore = () => {
      this.habits.limit *= 2;
      this.draw();
    };
    const more = element(
      "td",
      { colSpan: this.inline.length },
      element("button", { id: `more-${this.options.id}`, onclick: showMore }, "Show more rows"),
      this.table.shape === "rows" &&
        !this.options.search &&
        element(
          "span",
          "hint",
          ` ${this.habits.limit} of ${format(this.top.length, { unit: "count" })} are shown`,
        ),
    );
    this.nearEnd?.disconnect();
    if (items.length > this.habits.limit) {
      this.nearEnd = new IntersectionObserver(
        (seen) => seen.at(-1)?.isIntersecting && endsPage(more) && showMore(),
      );
      this.nearEnd.observe(more);
    }
    redraw(
      this.root,
      element("thead", {}, element("tr", {}, ...this.inline.map((entry) => this.header(entry)))),
      element(
        "tbody",
        {},
        ...items
          .slice(0, this.habits.limit)
          .flatMap((item, position) => this.lines(item, position)),
      ),
      items.length > this.habits.limit && element("tfoot", {}, element("tr", {}, more)),
    );
  }
}

function cellClass(column: Column): string {
  if (column.key === "name") {
    return "name main";
  }
  if (column.unit === "name") {
    return "name";
  }
  return column.isText ? "text" : "number";
}

function valueCell(column: Column, row: Row, index: number): HTMLElement {
  const cell = row.cells[index];
  const text = column.unit === "bar" ? "" : format(cell, column);
  const made = element("td", cellClass(column), column.unit === "name" ? nameText(text) : text);
  made.dataset.heading = heading(column.title ?? "");
  if (typeof cell !== "number") {
    made.title = text.startsWith("*") ? "More than sampling noise" : text;
  } else if (column.isSigned && cell) {
    made.classList.add(cell > 0 ? "rise" : "fall");
  } else if ((column.unit === "percent" || column.unit === "bar") && cell >= 0) {
    made.classList.add("share");
    made.style.setProperty("--share", `${column.unit === "bar" ? 100 * cell : cell}%`);
  }
  return made;
}

/** Nothing for a table without rows. */
export function tableView(table: Table, options: TableOptions): Child {
  const { search = "" } = options;
  if (table.rows.length === 0) {
    return null;
  }
  if (search && !table.rows.some((row) => !isFold(row) && rowMatches(row, search))) {
    return empty(`“${search}” is not among ${options.among ?? "the rows of this table"}.`);
  }
  return element("div", "scroller", new TableView(table, options).root);
}
