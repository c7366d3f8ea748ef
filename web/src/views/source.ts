/** A method's lines, each beside its cost. */
import { type Answer, type Column, isKnown, type Row, type Table } from "../data/answer";
import type { Scene } from "../scene";
import { card } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { format } from "../ui/format";
import { noteList } from "../ui/result";
import { scrolling } from "../ui/scroll";
import { heading } from "../ui/table";

interface Shown {
  column: Column;
  index: number;
  /** The largest cost in the column; 0 if it holds no costs. */
  peak: number;
  /** It is of another metric than the selected one, and gives way where room is short. */
  isOther: boolean;
}

function cost(row: Row, index: number): number {
  return Math.abs(Number(row.cells[index])) || 0;
}

function cellOf(row: Row, { column, index, peak }: Shown): HTMLElement {
  const cell = row.cells[index];
  if (column.isText) {
    return element("td", "code", String(cell ?? ""));
  }
  const made = element("td", column.key === "line" ? "hint" : "", cell ? format(cell, column) : "");
  if (column.isSigned && cell) {
    made.className = Number(cell) > 0 ? "rise" : "fall";
  } else if (peak > 0 && cell) {
    made.className = "share";
    made.style.setProperty("--share", `${(100 * cost(row, index)) / peak}%`);
  }
  return made;
}

/** A metric's columns start with one that has its name as the title. */
function shownColumns({ columns, rows }: Table, { metric, about }: Scene): Shown[] {
  let owner = "";
  return columns.flatMap((column, index) => {
    const title = column.title?.toLowerCase() ?? "";
    const isCost = !column.isText && column.key !== "line";
    if (about.metrics.has(title) || ["code", "line"].includes(title)) {
      owner = isCost ? title : metric;
    }
    const peak = isCost ? rows.reduce((most, row) => Math.max(most, cost(row, index)), 0) : 0;
    const isFilled = isCost ? peak > 0 : rows.some(({ cells }) => isKnown(cells[index]));
    return column.title !== null && isFilled
      ? [{ column, index, peak, isOther: owner !== metric }]
      : [];
  });
}

/** `said` are the notes that the view shows already. */
export function sourceCard(scene: Scene, answer: Answer, said: string[]): Child {
  const { rows } = answer.table("rows");
  const shown = shownColumns(answer.table("rows"), scene);
  const cells = (make: (each: Shown) => HTMLElement) =>
    shown.map((each) => {
      const made = make(each);
      made.classList.toggle("other", each.isOther);
      return made;
    });
  const head = cells(({ column }) =>
    element("th", column.isText ? "code" : "", heading(column.title ?? "")),
  );
  const body = rows.map((row) => element("tr", {}, ...cells((each) => cellOf(row, each))));
  const first = shown.find(({ peak, isOther }) => peak > 0 && !isOther);
  const costliest = first && body[rows.findIndex((row) => cost(row, first.index) === first.peak)];
  const line = scene.state.get("line");
  const chosen = body[rows.findIndex((row) => String(row.number("line")) === line)];
  chosen?.classList.add("current");
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...head)),
    element("tbody", {}, ...body),
  );
  const file = answer.record().text("file");
  const notes = noteList(answer.notes.filter((note) => !said.includes(note)));
  return (
    (rows.length > 0 || notes) &&
    card(
      element("span", {}, file ? "Source " : "Lines", element("span", "hint", file)),
      rows.length > 0 &&
        scrolling(
          element("div", { id: "source" }, table),
          `source ${scene.state.get("focus")}:${line}`,
          chosen ?? costliest,
        ),
      notes,
    )
  );
}
