/** A method's lines, each beside its cost. */
import { type Answer, isKnown } from "../data/answer";
import { card } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { format } from "../ui/format";
import { notes } from "../ui/result";

export function sourceCard(answer: Answer): Child {
  const { columns, rows } = answer.table("rows");
  const shown = [...columns.entries()].filter(
    ([index, { title }]) => title !== null && rows.some((row) => isKnown(row.cells[index])),
  );
  const head = shown.map(([, { title, isText }]) => element("th", isText ? "code" : "", title));
  const body = rows.map((row) =>
    element(
      "tr",
      {},
      ...shown.map(([index, column]) => {
        const cell = row.cells[index] ?? null;
        if (typeof cell === "string") return element("td", "code", cell);
        return element("td", {}, cell ? format(cell, column) : "");
      }),
    ),
  );
  const table = element("table", {}, element("tr", {}, ...head), ...body);
  return (
    rows.length > 0 &&
    card(
      answer.record().text("file") ? "Source" : "Lines",
      element("div", { id: "source" }, table),
      notes(answer),
    )
  );
}
