/** A query's result, decoded as analyzer/engine/reports/questions/answer.c encodes it. */

export type Unit =
  | "text"
  | "name"
  | "drawing"
  | "count"
  | "ns"
  | "bytes"
  | "percent"
  | "number"
  | "id"
  | "offset"
  | "boolean"
  | "bar";

/** An unknown number is NaN, and an unknown text is null. */
export type Cell = number | string | null;

export function isKnown(cell: Cell | undefined): boolean {
  return cell !== null && !Number.isNaN(cell);
}

export interface Measure {
  unit: Unit;
  isRate?: boolean;
  isSigned?: boolean;
}

export interface Column extends Measure {
  key: string | null;
  title: string | null;
  isText: boolean;
  hasOwnLine: boolean;
}

export class Row {
  constructor(
    readonly columns: Column[],
    readonly depth: number,
    readonly cells: Cell[],
  ) {}

  private cell(key: string): Cell | undefined {
    return this.cells[this.columns.findIndex((column) => column.key === key)];
  }

  number(key: string): number {
    const cell = this.cell(key);
    return typeof cell === "number" ? cell : NaN;
  }

  text(key: string): string {
    const cell = this.cell(key);
    return typeof cell === "string" ? cell : "";
  }
}

export interface Table {
  shape: "rows" | "tree" | "record" | "prose";
  key: string | null;
  title: string | null;
  columns: Column[];
  rows: Row[];
}

export class Answer {
  constructor(
    readonly tables: Table[],
    readonly notes: string[],
  ) {}

  /** The table with this key; an empty one if there is none. */
  table(key: string): Table {
    const empty: Table = { shape: "rows", key, title: null, columns: [], rows: [] };
    return this.tables.find((table) => table.key === key) ?? empty;
  }

  /** The record with this key, or without one the top-level fields. */
  record(key: string | null = null): Row {
    const table = this.tables.find((each) => each.shape === "record" && each.key === key);
    return table?.rows[0] ?? new Row([], 0, []);
  }
}

export function measureOf(table: Table, key: string): Measure {
  return table.columns.find((column) => column.key === key) ?? { unit: "number" };
}

class Reader {
  private readonly numbers: Float64Array;
  private readonly texts: string[];
  private nextNumber = 0;
  private nextText = 0;

  constructor(bytes: ArrayBuffer) {
    const size = Float64Array.BYTES_PER_ELEMENT;
    const count = new DataView(bytes).getFloat64(0, true);
    this.numbers = new Float64Array(bytes, size, count);
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    this.texts = decoder.decode(new Uint8Array(bytes, size * (count + 1))).split("\0");
  }

  number(): number {
    return this.numbers[this.nextNumber++] ?? NaN;
  }

  flag(): boolean {
    return this.number() !== 0;
  }

  text(): string | null {
    return this.flag() ? (this.texts[this.nextText++] ?? "") : null;
  }

  list<Item>(read: () => Item): Item[] {
    return Array.from({ length: this.number() }, read);
  }
}

function readTable(reader: Reader): Table {
  const shape = reader.text() as Table["shape"];
  const key = reader.text();
  const title = reader.text();
  const columns = reader.list<Column>(() => ({
    key: reader.text(),
    title: reader.text(),
    unit: reader.text() as Unit,
    isText: reader.flag(),
    isRate: reader.flag(),
    isSigned: reader.flag(),
    hasOwnLine: reader.flag(),
  }));
  const readCell = (column: Column) => (column.isText ? reader.text() : reader.number());
  const rows = reader.list(() => new Row(columns, reader.number(), columns.map(readCell)));
  return { shape, key, title, columns, rows };
}

/** Throws the query's error, if it had one. */
export function decodeAnswer(bytes: ArrayBuffer): Answer {
  const reader = new Reader(bytes);
  const failure = reader.text();
  if (failure !== null) {
    throw new Error(failure);
  }
  return new Answer(
    reader.list(() => readTable(reader)),
    reader.list(() => reader.text() ?? ""),
  );
}
