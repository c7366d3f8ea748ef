/** The resident size and its parts, as `jvmprof memory` has them. */
import { drawPlot, plotOverlay, type Series } from "../charts/plot";
import type { Answer, Measure } from "../data/answer";
import { FILTERS } from "../filters";
import type { Scene } from "../scene";
import { valuesAt } from "../timeline/lanes";
import { spanOf } from "../timeline/span";
import { card, legend } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { format, offsetText, polish } from "../ui/format";
import { notes } from "../ui/result";
import { tableView } from "../ui/table";
import { showTooltip } from "../ui/tooltip";

const HEIGHT = 230;
const BYTES: Measure = { unit: "bytes" };
const COLOURS: Record<string, string> = {
  heap: "heap",
  metaspace: "safepoint",
  "code cache": "waiting",
  "thread stacks": "inside",
  "direct buffers": "cpu",
  "JVM internal": "sleeping",
  "malloc in use": "outside",
  "malloc free": "pause",
  "anonymous mmap": "full",
  "mapped buffers": "io",
  libraries: "load",
};

function seriesOf(name: string): Series {
  return name === "resident"
    ? { key: name, label: name, colour: "ink", style: "outline" }
    : { key: name, label: name, colour: COLOURS[name] ?? "parked", style: "area", isStacked: true };
}

function chart(answer: Answer, side: string, lifetime: AbortSignal): Child {
  const table = answer.table("levels");
  const span = spanOf(answer.record());
  if (!span || table.rows.length < 2) {
    return null;
  }
  const series = table.columns.slice(1).map(({ key }) => seriesOf(key ?? ""));
  const box = element("div");
  drawPlot(box, { table, series, span, height: HEIGHT, measure: BYTES }, lifetime);
  const { overlay, timeOf } = plotOverlay(`memory-picker-${side}`, span);
  overlay.className = "memory-picker";
  const shown = { table, series: series.toReversed(), text: (size: number) => format(size, BYTES) };
  overlay.onpointermove = (event) =>
    showTooltip(event, offsetText(timeOf(event)), valuesAt([shown], timeOf(event)));
  return element(
    "div",
    "stack",
    legend(series.map(({ label, colour }) => [label, `var(--${colour})`])),
    element("div", "stage", box, overlay),
  );
}

function sideCard(answer: Answer, side: string, title: string, lifetime: AbortSignal): Child {
  const sentences = answer.tables
    .filter(({ shape, title: text }) => shape === "prose" && text)
    .map(({ title: text }) => polish(text ?? ""));
  const line = (text: string) =>
    element("p", {}, text.startsWith("$ ") ? element("code", {}, text) : text);
  const tables = ["rows", "totals", "tracked"].map((key) =>
    tableView(answer.table(key), { id: `process-${side}-${key}` }),
  );
  return card(
    element("span", {}, title, element("span", "hint", "of the whole JVM, whatever the filters")),
    ...sentences.map(line),
    notes(answer),
    element("div", "columns", chart(answer, side, lifetime), element("div", "stack", ...tables)),
  );
}

export interface ProcessMemory {
  /** Nothing if the input has no readings in the selected time. */
  cards: Child[];
  /** Some part outside the heap keeps growing. */
  isGrowing: boolean;
}

export async function processMemory(scene: Scene, lifetime: AbortSignal): Promise<ProcessMemory> {
  const unfiltered = Object.fromEntries(FILTERS.map(({ flag }) => [flag, null]));
  const flags = { ...unfiltered, metric: null, baseline: null };
  const [before, after] = await Promise.all([
    scene.isComparing && scene.askBefore("memory", flags),
    scene.ask("memory", flags),
  ]);
  const hasReadings = [before, after].some(
    (answer) => answer && answer.table("levels").rows.length,
  );
  const cards = () => [
    before && sideCard(before, "before", "Process memory before", lifetime),
    sideCard(after, "after", before ? "Process memory after" : "Process memory", lifetime),
  ];
  return { cards: hasReadings ? cards() : [], isGrowing: after.record().text("growing") !== "" };
}
