/** The heaviest methods of a service over its last 30 days, with the changes of version. */
import { drawPlot, plotOverlay, type Series } from "../charts/plot";
import { type Answer, type Column, measureOf, Row, type Table } from "../data/answer";
import { flagWords, type Fleet, isoTime, NO_WINDOWS } from "../data/fleet";
import { callServer } from "../data/server";
import { FILTERS } from "../filters";
import type { Scene } from "../scene";
import { navigate } from "../state";
import { nearestRow, place, type Span } from "../timeline/span";
import { card, legend, legendEntry, toggle, toolbar } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { dateText, format, NS_PER_MILLISECOND, NS_PER_SECOND } from "../ui/format";
import { noteList } from "../ui/result";
import { showTooltip } from "../ui/tooltip";
import type { View } from "./view";

const COLOURS = ["cpu", "outside", "inside", "heap", "pause"];
const HEIGHT = 260;
const THREE_DAYS_NS = 3 * 86400 * NS_PER_SECOND;

/** One row for each step, at its middle, with a column for each series. */
function bySteps(points: Table, series: Series[], step: number): Table {
  const columns = ["time_ns", ...series.map(({ key }) => key)].map((key): Column => ({
    key,
    title: null,
    unit: "number",
    isText: false,
    hasOwnLine: false,
  }));
  const count = points.rows.length / series.length;
  const rows = points.rows.slice(0, count).map((first, index) => {
    const values = series.map(
      (_, each) => points.rows[each * count + index]?.number("value") ?? NaN,
    );
    return new Row(columns, 0, [first.number("epoch_ns") + step / 2, ...values]);
  });
  return { ...points, columns, rows };
}

function versionMarks(answer: Answer, span: Span): HTMLElement[] {
  return answer.table("versions").rows.map((row) => {
    const mark = element("div", "version", row.text("version"));
    place(mark, { start: row.number("epoch_ns"), end: span.end }, span);
    return mark;
  });
}

function chart(answer: Answer, lifetime: AbortSignal): Child {
  const points = answer.table("points");
  const step = answer.record().number("step_ns");
  const series = answer.table("functions").rows.map((row, index): Series => ({
    key: `series-${index}`,
    label: row.text("name"),
    colour: COLOURS[index] ?? "quiet",
    style: "line",
  }));
  if (series.length === 0) {
    return null;
  }
  const table = bySteps(points, series, step);
  const measure = measureOf(points, "value");
  const start = points.rows[0]?.number("epoch_ns") ?? 0;
  const span = { start, end: start + table.rows.length * step };
  const label = (time: number) =>
    dateText(time).slice(...(span.end - start > THREE_DAYS_NS ? [5, 16] : [11, 19]));
  const box = element("div");
  drawPlot(box, { table, series, span, height: HEIGHT, measure, label }, lifetime);

  const { overlay, timeOf } = plotOverlay("history-picker", span, ...versionMarks(answer, span));
  const under = (event: MouseEvent) => nearestRow(table.rows, timeOf(event));
  const stepStart = (event: MouseEvent) => (under(event)?.number("time_ns") ?? NaN) - step / 2;
  overlay.onpointermove = (event) => {
    const values = series.map(({ key, label: name, colour }): [Child, string] => [
      legendEntry(name, `var(--${colour})`),
      format(under(event)?.number(key), measure),
    ]);
    showTooltip(event, dateText(stepStart(event)), values, "Click to open this time");
  };
  overlay.onclick = (event) => {
    const until = isoTime(Math.round((stepStart(event) + step) / NS_PER_MILLISECOND));
    navigate({
      ...NO_WINDOWS,
      view: "flame",
      since: null,
      until,
      step: `${step / NS_PER_SECOND}s`,
    });
  };
  const title = answer.tables.find(({ shape }) => shape === "prose")?.title;
  return card(
    title,
    legend(series.map(({ label: name, colour }) => [name, `var(--${colour})`])),
    element("div", "stage", box, overlay),
  );
}

export function historyView(fleet: Fleet): View {
  return {
    name: "history",
    title: "History",
    // It is drawn from summaries of whole files.
    ignores: FILTERS.map(({ flag }) => flag),
    async render(scene: Scene, lifetime) {
      const { state, signal } = scene;
      const switches = ["total", "share", "signatures"]
        .filter((key) => state.has(key))
        .map((key) => `--${key}`);
      const label = state.all("label").filter((each) => !scene.filter("label").includes(each));
      const words = [
        ...flagWords({ ...fleet.identity(state), label, metric: [scene.metric] }),
        ...switches,
      ];
      const answer = await callServer(
        "history",
        words.map((word) => ["word", word]),
        { signal },
      );
      return [
        toolbar(
          toggle(state, "total", "With callees", "Chart totals, and not self"),
          toggle(state, "share", "As a share", "Chart shares of the whole, and not rates"),
          element(
            "span",
            "hint",
            "Times are UTC. Dashed lines mark versions. Windows and filters do not narrow it.",
          ),
        ),
        noteList(answer.notes.filter((note) => !scene.about.notes.includes(note))),
        chart(answer, lifetime),
      ];
    },
  };
}
