import { barChart } from "../charts/bars";
import { drawPlot, type Plot, plotOverlay } from "../charts/plot";
import type { Answer, Row } from "../data/answer";
import { FILTERS } from "../filters";
import type { Scene } from "../scene";
import { navigate } from "../state";
import { HEAP_SERIES, PAUSE_SERIES } from "../timeline/lanes";
import { describePause, pauseAt, pauseText } from "../timeline/pause";
import { type Span, spanOf } from "../timeline/span";
import { button, card, empty, legend, toolbar } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { format, polish } from "../ui/format";
import { headline, notes, recordView } from "../ui/result";
import { tableView } from "../ui/table";
import { hideTooltip } from "../ui/tooltip";
import { actionsFor } from "./actions";
import type { View } from "./view";

const [HEAP_HEIGHT, PAUSES_HEIGHT] = [150, 110];

/** More is better of throughput, of the time between pauses, and of the collector's speed. */
function gainsByRising(figure: Row): boolean {
  return /throughput|interval|per_paused_s/.test(figure.text("name"));
}

function sawtooth(
  pauses: Answer,
  span: Span,
  explained: number,
  lifetime: AbortSignal,
): HTMLElement {
  const table = pauses.table("pauses");
  if (table.rows.length === 0 && pauses.table("heap").rows.length === 0) {
    return card("Heap and pauses", empty("This time has no pause, and no reading of the heap."));
  }
  const plot = (options: Omit<Plot, "span">) => {
    const box = element("div");
    drawPlot(box, { ...options, span }, lifetime);
    return options.table.rows.length > 0 && box;
  };
  const marker = element("div", {
    className: "cursor",
    hidden: !(explained >= span.start && explained <= span.end),
  });
  marker.style.left = `${(100 * (explained - span.start)) / (span.end - span.start)}%`;
  const { overlay, timeOf } = plotOverlay("pause-picker", span, marker);
  const under = (event: MouseEvent) =>
    pauseAt(table.rows, timeOf(event), span, overlay.clientWidth);
  overlay.onpointermove = (event) => {
    const pause = under(event);
    overlay.classList.toggle("on-pause", pause !== undefined);
    return pause ? describePause(event, pause) : hideTooltip();
  };
  overlay.onclick = (event) => {
    const pause = under(event);
    return pause && navigate({ pause: pauseText(pause) });
  };
  return card(
    "Heap and pauses",
    legend(
      [...HEAP_SERIES, ...PAUSE_SERIES].map(({ label, colour }) => [label, `var(--${colour})`]),
    ),
    element(
      "div",
      "stage",
      plot({
        table: pauses.table("heap"),
        series: HEAP_SERIES,
        height: HEAP_HEIGHT,
        measure: { unit: "bytes" },
      }),
      plot({ table, series: PAUSE_SERIES, height: PAUSES_HEIGHT, measure: { unit: "ns" } }),
      overlay,
    ),
  );
}

function histogram(title: string, pauses: Answer): Child {
  const bars = pauses.table("histogram").rows.map((row) => ({
    label:
      `${format(row.number("from_ns"), { unit: "ns" })} to ${format(row.number("to_ns"), { unit: "ns" })}`.replace(
        /\.0+/g,
        "",
      ),
    value: row.number("count"),
    text: `${format(row.number("count"), { unit: "count" })} pause${row.number("count") === 1 ? "" : "s"}`,
    colour: "pause",
  }));
  return bars.length > 0 && card(title, barChart(bars));
}

/** A part of the allocation must not pass for the pause's whole cause. */
function narrowing(scene: Scene): string {
  const flags = FILTERS.map(({ flag }) => flag).filter(
    (flag) => flag !== "regex" && scene.obeys(flag) && scene.filter(flag).length > 0,
  );
  return flags.length > 0 ? `, filtered by ${flags.join(", ")}` : "";
}

function explanation(scene: Scene, answer: Answer, isChosen: boolean): Child {
  const pause = recordView(answer.record("pause"));
  const ranking = (key: string, by: string) =>
    tableView(answer.table(key), {
      id: `explain-${key}`,
      openLevels: 1,
      actions: actionsFor(scene, by, { metric: "alloc" }),
    });
  const filling = answer.tables.findLast(({ shape }) => shape === "prose")?.title;
  const neighbour = (label: string, flag: string) =>
    button(label, "", () => navigate({ pause: pauseText(answer.record(flag)) }));
  const made =
    pause &&
    card(
      null,
      toolbar(
        element("h2", {}, isChosen ? "Why this pause" : "Why the longest pause"),
        ...["previous", "next"].map(
          (key) =>
            !isNaN(answer.record(key).number("time_ns")) &&
            neighbour(key === "next" ? "Next pause" : "Previous pause", key),
        ),
      ),
      pause,
      tableView(answer.table("spaces"), { id: "spaces" }),
      filling && element("h2", {}, `What filled the heap${narrowing(scene)}`),
      filling && element("p", "hint", polish(filling)),
      ranking("sites", "placement,site"),
      ranking("classes", "class"),
      notes(answer),
    );
  return made && element("div", { id: "explanation" }, made);
}

function summaryCards(report: Answer): Child[] {
  const figures = (title: string, key: string | null) => {
    const fields = recordView(report.record(key));
    return fields && card(title, fields);
  };
  const tables = ["kinds", "causes", "concurrent_phases", "unparsed"].map((key) =>
    tableView(report.table(key), { id: key }),
  );
  const safepoints = ["operations", "slow_safepoints"].map((key) =>
    tableView(report.table(key), { id: key }),
  );
  return [
    tables.some(Boolean) && card("By kind and cause", ...tables),
    safepoints.some(Boolean) && card("Safepoints", ...safepoints),
    element(
      "div",
      "columns narrow",
      figures("Overall", null),
      figures("Pauses", "pauses"),
      figures("Heap", "heap"),
    ),
  ];
}

export const gc: View = {
  name: "gc",
  title: "GC",
  metrics: [],
  async render(scene, lifetime) {
    const { state } = scene;
    if (!scene.about.hasGc) {
      return [empty("The input has no GC pauses: they were not recorded, or none happened.")];
    }
    const isChosen = state.has("pause") && state.get("pause") !== "longest";
    const [report, pauses, before, windows, explained] = await Promise.all([
      scene.ask("gc"),
      scene.ask("pauses", { baseline: null }),
      scene.isComparing && scene.askBefore("pauses"),
      scene.ask("windows"),
      scene.ask("explain", {
        baseline: null,
        metric: "alloc",
        pause: state.get("pause"),
        ...(isChosen && { window: null }),
      }),
    ]);
    const span = spanOf(windows.record("window"));
    const left = [
      before &&
        card(
          null,
          headline(report),
          tableView(report.table("rows"), { id: "gc-change", gainsByRising }),
        ),
      span && sawtooth(pauses, span, explained.record("pause").number("start_ns"), lifetime),
      before && histogram("Pause lengths, before", before),
      histogram(before ? "Pause lengths, after" : "Pause lengths", pauses),
    ];
    return [
      notes(report),
      element(
        "div",
        "columns",
        element("div", "stack", ...left),
        explanation(scene, explained, isChosen),
      ),
      ...(before ? [] : summaryCards(report)),
    ];
  },
};
