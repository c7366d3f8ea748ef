import { heatMap } from "../charts/heat_map";
import { requestLanes } from "../charts/request_lanes";
import type { Answer, Row, Table } from "../data/answer";
import { NOT_OF_REQUESTS } from "../filters";
import type { Scene } from "../scene";
import { spanOf } from "../timeline/span";
import { card, empty, picker, toolbar } from "../ui/controls";
import { type Child, definitionList, element } from "../ui/dom";
import { offsetText } from "../ui/format";
import { fieldsOf, headline, notes } from "../ui/result";
import { tableView } from "../ui/table";
import { actionsFor } from "./actions";
import { notNarrowedBy } from "./unnarrowed";
import type { View } from "./view";

const ROWS = "10";
const PERCENTILES = ["p50", "p90", "p99", "p99.9"];
/** The slowest requests are a list to choose from. The chosen one shows all that is known. */
const LISTED_COLUMNS = ["start_ns", "duration_ns", "name", "description", null];

/** As analyzer/engine/reports/questions/slow_requests.h describes. */
function identityOf(request: Row): string {
  return `${request.number("start_ns")}+${request.number("duration_ns")} ${request.text("name")}`;
}

/** A table of time by cause and line. A cause may have no line. */
function causesTable(scene: Scene, table: Table, id: string): Child {
  const actions = actionsFor(scene, "own", { metric: "wall" });
  return tableView(table, { id, actions: (row) => (row.text("name") ? actions(row) : []) });
}

export function tailCard(scene: Scene, tail: Answer, side = ""): HTMLElement {
  return card(
    `Why the slow ones are slow${side && `, ${side}`}`,
    headline(tail),
    notNarrowedBy(scene, NOT_OF_REQUESTS),
    causesTable(scene, tail.table("rows"), `tail${side}`) ??
      empty("The selection has no slow request."),
  );
}

function endpointsCard(scene: Scene, answer: Answer, side = ""): HTMLElement {
  const rows = tableView(answer.table("rows"), {
    id: `endpoints${side}`,
    search: scene.state.get("search"),
    actions: actionsFor(scene, "request"),
  });
  const made = card(
    `Endpoints${side && `, ${side}`}`,
    headline(answer),
    rows ?? empty("No selected request ended in this time."),
  );
  made.classList.add("endpoints");
  return made;
}

function heatCard(scene: Scene, heat: Answer, tail: Answer, lifetime: AbortSignal): Child {
  const { state } = scene;
  const selected = {
    span: state.has("window") ? spanOf(tail.record()) : undefined,
    above: state.has("slower-than") ? tail.record().number("slower_than_ns") : 0,
  };
  const map = heatMap(heat, selected, lifetime);
  const choices = new Map([["", "any time"], ...PERCENTILES.map((name) => [name, name] as const)]);
  return (
    map &&
    card(
      null,
      toolbar(
        element("h2", {}, "Latency over time"),
        element("span", "hint", "Drag around slow requests to select them in every view"),
        picker("slower-than", "Slower than", choices, state.get("slower-than")),
      ),
      map,
    )
  );
}

function slowestCard(scene: Scene, slowest: Answer): HTMLElement {
  const table = slowest.table("slowest");
  const shown = slowest.table("request").rows.map(identityOf);
  const columns = table.columns.map((column) =>
    LISTED_COLUMNS.includes(column.key) ? column : { ...column, title: null },
  );
  const rows = tableView(
    { ...table, columns },
    {
      id: "slowest",
      actions: (row) => [
        { label: "Show what it did", link: scene.state.link({ one: identityOf(row) }) },
      ],
      isCurrent: (row) => shown.includes(identityOf(row)),
    },
  );
  const lead = slowest.tables.findLast(({ shape }) => shape === "prose")?.title;
  return card(
    "The slowest requests",
    rows && element("p", "hint", lead),
    rows ?? empty("No selected request was kept one by one."),
  );
}

function requestCard(scene: Scene, answer: Answer): HTMLElement {
  const [request] = answer.table("request").rows;
  if (!request) {
    return card("One request", empty("The input does not have this request."));
  }
  const titles = new Map([
    ["TOOK", "Took"],
    ["CPU", "CPU time"],
    ["ALLOC", "Allocated"],
    ["THREAD", "Thread"],
    ["Trace:", "Trace id"],
  ]);
  const fields = fieldsOf(request).flatMap(([title, text]): [Child, string][] =>
    titles.has(title) ? [[titles.get(title), text]] : [],
  );
  const lanes = requestLanes(answer.table("events"), request.number("duration_ns"));
  const failure = request.number("error") ? ", which failed" : "";
  const made = card(
    `${request.text("name")} at ${offsetText(request.number("start_ns"))}${failure}`,
    definitionList("record", fields),
    ...(lanes.length > 0 ? lanes : [empty("No sample and no GC pause fell into this request.")]),
    causesTable(scene, answer.table("parts"), "parts"),
  );
  made.id = "one-request";
  return made;
}

async function cardsBefore(scene: Scene): Promise<[Child, Child, Answer]> {
  const [endpoints, tail] = await Promise.all([
    scene.askBefore("requests", { limit: "0" }),
    scene.askBefore("tail", { limit: ROWS }),
  ]);
  return [endpointsCard(scene, endpoints, "before"), tailCard(scene, tail, "before"), tail];
}

export const requests: View = {
  name: "requests",
  title: "Requests",
  metrics: [],
  ignores: NOT_OF_REQUESTS,
  async render(scene, lifetime) {
    const endpoints = await scene.ask("requests", { baseline: null, limit: "0" });
    if (isNaN(endpoints.record().number("count"))) {
      return [empty(scene.about.input ? endpoints.notes[0] : "Nothing is recorded yet.")];
    }
    const [heat, tail, before] = await Promise.all([
      scene.ask("heat", { baseline: null, "slower-than": null, window: scene.state.get("zoom") }),
      scene.ask("slowest", { baseline: null, limit: ROWS, one: scene.state.get("one") }),
      scene.isComparing && cardsBefore(scene),
    ]);
    const side = before ? "after" : "";
    const [endpointsBefore, tailBefore, ...others] = before || [];
    return [
      notes(endpoints, tail, ...others),
      heatCard(scene, heat, tail, lifetime),
      element(
        "div",
        "columns",
        endpointsBefore,
        endpointsCard(scene, endpoints, side),
        tailBefore,
        tailCard(scene, tail, side),
      ),
      (scene.state.has("one") || tail.table("slowest").rows.length > 0) &&
        element("div", "columns", slowestCard(scene, tail), requestCard(scene, tail)),
    ];
  },
};
