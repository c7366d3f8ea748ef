/** A seeded walk through selections, which holds each view's figures to the command line's. */
import assert from "node:assert/strict";
import { filled, jvmprof, type Visit } from "./browser";

type Chosen = Record<string, string>;

interface Figures {
  /** The id of the page's table. */
  table: string;
  /** A heading of the command's table, and the command without its inputs and filters. */
  column: string;
  command: string;
  /** The page shows only some of the command's rows, as in a tree that is partly open. */
  isPart?: boolean;
  /** The table is of the baseline alone. */
  isBefore?: boolean;
  /** The page's rows for one of the command's, where it lays them out differently. */
  layOut?(cells: string[]): string[][];
}

interface ViewRow {
  state: Chosen;
  /** Without a picker of the metric, the filters of one metric must not narrow it. */
  hasMetric: boolean;
  ignores?: string[];
  /** The command whose first lines are the view's headline, with one window and with two. */
  headline?: [string, string];
  single: Figures[];
  compared: Figures[];
}

const figures = (table: string, column: string, command: string, isPart = false): Figures => ({
  table,
  column,
  command,
  isPart,
});

/** To hold another view to the command line, add a row. */
const VIEWS: ViewRow[] = [
  {
    state: { view: "overview" },
    hasMetric: false,
    single: [
      figures("allocation", "SITE", "summary --limit=6"),
      figures("cpu", "METHOD", "summary --limit=6"),
    ],
    compared: [
      figures("parts-cpu", "COMES FROM", "diff --metric=cpu"),
      figures("requests-alloc", "EACH BEFORE", "diff --metric=alloc"),
      figures("change-live", "OWN CODE", "diff --metric=live --by=own --limit=6"),
      figures("change-cpu", "OWN CODE", "diff --metric=cpu --by=own --limit=6"),
      figures("change-alloc", "OWN CODE", "diff --metric=alloc --by=own --limit=6"),
    ],
  },
  {
    state: { view: "flame" },
    hasMetric: true,
    headline: ["top", "diff"],
    single: [],
    compared: [],
  },
  {
    state: { view: "hotspots", by: "line" },
    hasMetric: true,
    headline: ["top", "diff"],
    single: [figures("hotspots", "LINE", "top --by=line --limit=0")],
    compared: [figures("hotspots", "LINE", "diff --by=line --limit=0")],
  },
  {
    state: { view: "tree" },
    hasMetric: true,
    single: [figures("tree", "TOTAL", "tree --limit=0 --min=0.1%", true)],
    compared: [figures("tree", "METHOD", "diff --tree --limit=0 --min=0.1%", true)],
  },
  {
    state: { view: "threads" },
    hasMetric: true,
    single: [
      figures("states-rows", "THREAD", "threads"),
      figures("drill-down", "THREAD", "top --by=thread,binary,method --limit=30", true),
      figures("waiting-lock", "HOLDER", "top --metric=lock --by=class,own,holder --limit=10", true),
    ],
    compared: [figures("states-rows", "POOL", "diff --by=pool --limit=0")],
  },
  {
    state: { view: "threads", causes: "on" },
    hasMetric: true,
    single: [figures("waiting-wall", "CAUSE", "top --metric=wall --by=cause,own --limit=10", true)],
    compared: [],
  },
  {
    state: { view: "memory" },
    hasMetric: true,
    single: [
      figures("site", "SITE", "top --by=site"),
      figures("class", "CLASS", "top --by=class"),
      figures("growth", "SITE", "top --metric=live --growing --limit=0"),
      figures("native-sites", "OWN CODE", "top --metric=native --by=own"),
      figures("native-growth", "OWN CODE", "top --metric=native --growing --limit=0"),
    ],
    compared: [
      figures("site", "SITE", "diff --by=site"),
      figures("class", "CLASS", "diff --by=class"),
      figures("growth", "SITE", "diff --metric=live --by=site --limit=0"),
      figures("native-growth", "OWN CODE", "diff --metric=native --by=own --limit=0"),
    ],
  },
  {
    state: { view: "gc" },
    hasMetric: false,
    single: [
      figures("kinds", "KIND", "gc"),
      figures("explain-sites", "PLACEMENT", "gc --explain=longest", true),
    ],
    compared: [figures("gc-change", "BEFORE", "gc")],
  },
  {
    state: { view: "requests" },
    hasMetric: false,
    ignores: ["thread", "not-thread", "root", "own"],
    single: [
      figures("endpoints", "P99", "requests --limit=0"),
      figures("tail", "CAUSE", "requests --explain"),
      {
        ...figures("slowest", "TOOK", "requests --list"),
        layOut: ([start, took, , , , name, description]) => [[start, took, name], [description]],
      },
    ],
    compared: [
      { ...figures("endpointsbefore", "P99", "requests --limit=0"), isBefore: true },
      { ...figures("tailbefore", "CAUSE", "requests --explain"), isBefore: true },
      figures("endpointsafter", "P99", "requests --limit=0"),
      figures("tailafter", "CAUSE", "requests --explain"),
    ],
  },
];

/** With "" for the views that have no picker of the metric. */
const METRICS_OF_REQUESTS = ["", "cpu", "wall", "alloc", "alloc-objects", "lock"];

/** Values in the input of test_page_selection.py, with the metrics that have them if not all. */
const FILTERS: Record<string, { values: string[]; metrics?: string[] }> = {
  thread: { values: ["web-*", "web-2", "worker"] },
  "not-thread": { values: ["audit", "web-1"] },
  request: { values: ["POST /pay", "GET /stock"], metrics: METRICS_OF_REQUESTS },
  "slower-than": { values: ["30ms", "p90"], metrics: METRICS_OF_REQUESTS },
  state: { values: ["blocked", "running,io"], metrics: ["wall"] },
  cause: { values: ["lock", "io"], metrics: ["wall"] },
  tlab: { values: ["inside", "outside"], metrics: ["alloc", "alloc-objects"] },
  class: {
    values: ["byte[]", "String"],
    metrics: ["alloc", "alloc-objects", "live", "lock", "native"],
  },
  root: { values: ["Shop.handle", "Thread.run"] },
  hide: { values: ["java.util", "org.eclipse"] },
  own: { values: ["com.acme"] },
  java: { values: ["on"] },
};
const METRICS = ["cpu", "wall", "wall", "alloc", "alloc-objects", "live", "lock"];
const FILTER_CHANCE = 0.2;

/** Numbers from 0 to 1, by Park and Miller's generator. */
function randomNumbers(seed: number): () => number {
  let last = 1 + ((seed * 1_000_003) % 2_147_483_646);
  return () => (last = (last * 48_271) % 2_147_483_647) / 2_147_483_647;
}

function randomSelection(random: () => number, compares: boolean): Chosen {
  const pick = (values: string[]) => values[Math.floor(random() * values.length)];
  const window = () => {
    const start = 7 * random();
    return `${start.toFixed(3)}s..${(start + 1 + 2 * random()).toFixed(3)}s`;
  };
  // A filter that needs a certain metric is drawn more often, as it mostly does not apply.
  const filters = Object.entries(FILTERS).filter(
    ([flag]) => random() < FILTER_CHANCE * (fits(flag, "") ? 1 : 2),
  );
  return {
    metric: pick(METRICS),
    ...((compares || random() < 0.8) && { window: window() }),
    ...(compares && { baseline: window() }),
    ...Object.fromEntries(filters.map(([flag, { values }]) => [flag, pick(values)])),
  };
}

function fits(flag: string, metric: string): boolean {
  return FILTERS[flag].metrics?.includes(metric) ?? true;
}

/** The picked metric and the filters whose chips are lit, which must be those that fit the view. */
async function applied(visit: Visit, view: ViewRow, chosen: Chosen): Promise<Chosen> {
  const { metric, chips } = await visit.page.evaluate(() => ({
    metric: document.querySelector<HTMLSelectElement>("#pick-metric")?.value ?? "",
    chips: [...document.querySelectorAll(".chip:not(.unused) b")].map((chip) => chip.textContent),
  }));
  assert.equal(metric !== "", view.hasMetric);
  const isLeftOut = (flag: string) =>
    flag in FILTERS && (view.ignores?.includes(flag) || !fits(flag, metric));
  const kept = Object.entries(chosen).filter(([flag]) => !isLeftOut(flag));
  assert.deepEqual(
    chips.toSorted(),
    kept
      .map(([flag]) => flag)
      .filter((flag) => flag in FILTERS)
      .toSorted(),
  );
  return { ...Object.fromEntries(kept), metric };
}

/** A command that names its own metric does without the filters which that lacks. */
function commandWords(command: string, input: string, chosen: Chosen): string[] {
  const [name, ...own] = command.split(" ");
  const metric = /--metric=(\S+)/.exec(command)?.[1] ?? chosen.metric;
  const flags = Object.keys(FILTERS)
    .filter((flag) => flag in chosen && fits(flag, metric))
    .map((flag) => (chosen[flag] === "on" ? `--${flag}` : `--${flag}=${chosen[flag]}`));
  if (metric) {
    flags.push(`--metric=${metric}`);
  }
  const [before, after] = [chosen.baseline, chosen.window].map((window) =>
    window ? `${input}@${window}` : input,
  );
  const sides: Record<string, string[]> = {
    diff: [before, after],
    gc: [after, `--baseline=${before}`],
  };
  return [
    name,
    ...((chosen.baseline && sides[name]) || [after]),
    ...explaining([...flags, ...own]),
  ];
}

/** --explain names the requests in the place of --request: the selected one, or else all. */
function explaining(flags: string[]): string[] {
  if (!flags.includes("--explain")) {
    return flags;
  }
  const selected = flags.find((flag) => flag.startsWith("--request="));
  const names = selected ? [selected.slice("--request=".length)] : FILTERS.request.values;
  return [
    ...flags.filter((flag) => flag !== selected && flag !== "--explain"),
    ...names.map((name) => `--explain=${name}`),
  ];
}

/** A command reads only its metric's samples, and refuses a name that none of those has. */
function printed(...words: string[]): string {
  try {
    return jvmprof(...words);
  } catch (error) {
    assert.match(String(error), /in the samples matches|no sample belongs/);
    return "";
  }
}

/** The last table with this heading, without its drawings. A table without rows is not printed. */
function printedRows(column: string, words: string[]): string[][] {
  const tables = printed(...words, "--markdown").split("\n\n");
  const table = tables.findLast((text) => /^\|.*/.exec(text)?.[0].includes(column)) ?? "";
  const cells = (line: string) =>
    line.split("|").map((cell) => cell.replace(/[\\`·▁-█]|&ensp;/g, "").trim());
  return table.trim().split("\n").slice(2).map(cells);
}

/** Without what the page only spells differently: padding, "µs", and the decimals of small counts. */
function plainCell(cell: string): string {
  return cell
    .trim()
    .replace("µs", "us")
    .replace(
      /^([+-]?)(0\.\d+|\d+\.0+)(?=$|\/s)/,
      (_, sign, digits) => `${sign}${Number(Number(digits).toFixed(2))}`,
    );
}

/** Returns how many rows were held together. */
async function checkTable(visit: Visit, wanted: Figures, words: string[]): Promise<number> {
  const lines = (all: string[][]) =>
    filled(all.map((row) => row.map(plainCell))).map((row) => row.join(" | "));
  const shown = lines(await visit.rows(wanted.table));
  const rows = filled(printedRows(wanted.column, words));
  const expected = lines(wanted.layOut ? rows.flatMap(wanted.layOut) : rows);
  if (wanted.isPart && shown.length > 0) {
    assert.equal(shown[0], expected[0]);
    assert.deepEqual(
      shown.filter((line) => !expected.includes(line)),
      [],
    );
  } else {
    assert.deepEqual(shown, expected);
  }
  return shown.length;
}

async function checkHeadline(visit: Visit, words: string[]): Promise<number> {
  const plain = (text: string) =>
    text
      .replaceAll("+-", "±")
      .replace(/( samples?) of .*/, "$1")
      .replace(/\s+/g, " ");
  const shown = await visit.page
    .locator(".caption .headline")
    .first()
    .locator("span")
    .allTextContents();
  const text = printed(...words);
  const isEmpty = shown.every((line) => !/from [1-9]/.test(line));
  assert(shown.length > 0);
  if (text || !isEmpty) {
    const lines = text.replace(/\n +/g, " ").split("\n");
    assert.deepEqual(shown.map(plain), lines.slice(0, shown.length).map(plain));
  }
  return Number(!isEmpty);
}

async function checkView(
  visit: Visit,
  input: string,
  view: ViewRow,
  chosen: Chosen,
): Promise<number> {
  await visit.go({ ...chosen, ...view.state });
  assert.equal(await visit.text(".failure"), "");
  const obeyed = await applied(visit, view, chosen);
  const headline = view.headline?.[chosen.baseline ? 1 : 0];
  let count = headline ? await checkHeadline(visit, commandWords(headline, input, obeyed)) : 0;
  for (const wanted of chosen.baseline ? view.compared : view.single) {
    const side = wanted.isBefore ? { ...obeyed, window: chosen.baseline } : obeyed;
    count += await checkTable(visit, wanted, commandWords(wanted.command, input, side));
  }
  return count;
}

/** Each round gives each view a selection of its own. Every third round compares two windows. */
export async function walk(
  visit: Visit,
  input: string,
  seed: number,
  rounds: number,
): Promise<void> {
  for (const [index, view] of VIEWS.entries()) {
    const random = randomNumbers(seed * 100 + index);
    let count = 0;
    for (let round = 0; round < rounds; round++) {
      const chosen = randomSelection(random, round % 3 === 2);
      count += await checkView(visit, input, view, chosen).catch((error: Error) => {
        throw new Error(
          `at #${new URLSearchParams({ ...chosen, ...view.state })}\n${error.message}`,
        );
      });
    }
    assert(count > 0, `${view.state.view} was empty in every round`);
  }
}
