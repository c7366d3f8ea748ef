/** A method's lines, each beside its cost. */
import { type Answer, type Column, isKnown, type Row } from "../data/answer";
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

/** `said` are the notes that the view shows already. */
export function sourceCard(answer: Answer, method: string, said: string[]): Child {
  const { columns, rows } = answer.table("rows");
  const shown = columns
    .map((column, index): Shown => {
      const isCost = !column.isText && column.key !== "line";
      return {
        column,
        index,
        peak: isCost ? rows.reduce((most, row) => Math.max(most, cost(row, index)), 0) : 0,
      };
    })
    .filter(
      ({ column, index }) =>
        column.title !== null && rows.some(({ cells }) => isKnown(cells[index])),
    );
  const head = shown.map(({ column }) =>
    element("th", column.isText ? "code" : "", heading(column.title ?? "")),
  );
  const body = rows.map((row) => element("tr", {}, ...shown.map((each) => cellOf(row, each))));
  const first = shown.find(({ peak }) => peak > 0);
  const costliest = first && body[rows.findIndex((row) => cost(row, first.index) === first.peak)];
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
        scrolling(element("div", { id: "source" }, table), `source ${method}`, costliest),
      notes,
    )
  );
}
