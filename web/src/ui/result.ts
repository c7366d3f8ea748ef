/** The parts of an answer that are not rows. */
import { type Answer, isKnown, type Row } from "../data/answer";
import { shellWords } from "../names";
import { type Child, definitionList, element } from "./dom";
import { format, polish } from "./format";

/** Of the inputs that a side of a comparison ends with, keeps only their versions and labels. */
function withShortInputs(line: string): string {
  return line.replace(/(?<= samples?) of (.*)/s, (_, inputs: string) => {
    const names = shellWords(inputs).flatMap((word, index, words) =>
      ["--version", "--label"].includes(word) ? [`${word.slice(2)} ${words[index + 1]}`] : [],
    );
    return names.length > 0 ? ` of ${names.join(", ")}` : "";
  });
}

/** What the answer says before its rows: the total and its error, or the two sides. */
export function headline(answer: Answer): HTMLElement {
  const firstRows = answer.tables.findIndex(({ shape }) => shape === "rows" || shape === "tree");
  const lines = answer.tables
    .slice(0, firstRows < 0 ? undefined : firstRows)
    .filter(({ shape }) => shape === "prose")
    .map(({ title }) => withShortInputs(polish(title ?? "")));
  return element("p", "headline", ...lines.map((line) => element("span", {}, line)));
}

/** Each sentence once. */
export function noteList(sentences: string[]): Child {
  const items = [...new Set(sentences)].map((text) => element("li", {}, polish(text)));
  return items.length > 0 && element("ul", "notes", ...items);
}

/** What is missing, doubtful or empty in the answers. */
export function notes(...answers: Answer[]): Child {
  return noteList(answers.flatMap((answer) => answer.notes));
}

/** The headline of the first answer, with the notes of all. */
export function caption(answer: Answer, ...others: Answer[]): HTMLElement {
  return element("div", "caption", headline(answer), notes(answer, ...others));
}

/** A record's known fields that have titles. */
export function fieldsOf(record: Row): [string, string][] {
  return record.columns.flatMap((column, index): [string, string][] => {
    const cell = record.cells[index];
    return column.title === null || !isKnown(cell)
      ? []
      : [[polish(column.title), format(cell, column)]];
  });
}

export function recordView(record: Row): Child {
  const fields = fieldsOf(record);
  return fields.length > 0 && definitionList("record", fields);
}
