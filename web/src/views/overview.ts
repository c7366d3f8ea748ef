import type { Answer, Row } from "../data/answer";
import { NOT_OF_REQUESTS } from "../filters";
import type { Scene } from "../scene";
import { card, empty } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { offsetText, polish } from "../ui/format";
import { headline, notes, recordView } from "../ui/result";
import { tableView } from "../ui/table";
import { actionsFor } from "./actions";
import { evidenceFor } from "./evidence";
import { holdersCard } from "./memory";
import { signposts } from "./signposts";
import { tailCard } from "./requests";
import { notNarrowedBy, unfitFilters } from "./unnarrowed";
import type { View } from "./view";

const ROWS = "6";

const WHOLE_REQUESTS = Object.fromEntries(NOT_OF_REQUESTS.map((flag) => [flag, null]));

const COMPARED_METRICS = ["cpu", "alloc", "lock", "live"];

const RANKINGS = [
  { key: "cpu_own_code", metric: "cpu", by: "own" },
  { key: "allocation", metric: "alloc", by: "site" },
  { key: "cpu", metric: "cpu", by: "method" },
  { key: "waiting", metric: "wall", by: "own" },
];

function evidenceLink(scene: Scene, row: Row, title: string, detail: string): HTMLElement {
  const command = row.text("command");
  const href = scene.state.link(evidenceFor(row, scene.about.input, scene.state));
  return element(
    "li",
    {},
    element(
      "a",
      { href, title: command },
      element("b", {}, title),
      element("span", {}, polish(detail)),
    ),
  );
}

function findingsCard(scene: Scene, summary: Answer): HTMLElement {
  const items = summary
    .table("findings")
    .rows.map((row) => evidenceLink(scene, row, row.text("title"), row.text("evidence")));
  const unseen = summary.record().text("not_seen");
  return card(
    "Findings",
    items.length > 0
      ? element("ol", "findings", ...items)
      : empty(
          `Nothing stands out in this selection.${unseen ? ` The input does not show ${unseen}.` : ""}`,
        ),
  );
}

function changesCard(scene: Scene, phases: Answer): Child {
  const items = phases.table("rows").rows.map((row) => {
    const title = `At ${offsetText(row.number("time_ns"))}, under ${row.text("name")}`;
    return evidenceLink(scene, row, title, row.text("description"));
  });
  return items.length > 0 && card("What changed", element("ol", "findings changes", ...items));
}

function requestsCard(scene: Scene, summary: Answer): Child {
  const actions = actionsFor(scene, "request");
  const rows = tableView(summary.table("requests"), { id: "requests", actions });
  return rows && card("Requests", notNarrowedBy(scene, NOT_OF_REQUESTS), rows);
}

async function single(scene: Scene): Promise<Child[]> {
  const [signs, summary, phases, tail] = await Promise.all([
    signposts(scene),
    scene.ask("summary", { limit: ROWS }),
    // Who has chosen a window has seen the phases on the timeline, and should not wait for them.
    !scene.state.has("window") && scene.ask("phases", { metric: null, limit: "8" }),
    (scene.state.has("request") || scene.state.has("slower-than")) &&
      scene.ask("tail", { ...WHOLE_REQUESTS, limit: ROWS }),
  ]);
  const rankings = RANKINGS.map(({ key, metric, by }) => {
    const table = summary.table(key);
    const rows = tableView(table, { id: key, actions: actionsFor(scene, by, { metric }) });
    return rows && card(table.title ?? scene.about.metrics.get(metric), rows);
  });
  const left = element(
    "div",
    "stack",
    tail && tailCard(scene, tail),
    findingsCard(scene, summary),
    phases && changesCard(scene, phases),
    card("Summary", recordView(summary.record())),
  );
  return [
    notes(summary, ...(tail ? [tail] : [])),
    signs,
    requestsCard(scene, summary),
    element("div", "columns", left, element("div", "stack", ...rankings)),
  ];
}

/** How much of a change is traffic, the mix of requests, and what each costs; if there are requests. */
function splitByRequests(scene: Scene, metric: string, diff: Answer): Child[] {
  const requests = diff.table("requests");
  if (requests.rows.length === 0) {
    return [];
  }
  const remark = diff.tables[diff.tables.indexOf(requests) + 1];
  return [
    tableView(diff.table("parts"), { id: `parts-${metric}` }),
    tableView(requests, {
      id: `requests-${metric}`,
      firstRows: Number(ROWS),
      actions: actionsFor(scene, "request", { metric }),
    }),
    remark?.shape === "prose" && element("p", "hint", polish(remark.title ?? "")),
  ];
}

function changeCard(scene: Scene, metric: string, diff: Answer): HTMLElement {
  return card(
    null,
    headline(diff),
    unfitFilters(scene, metric),
    ...splitByRequests(scene, metric, diff),
    tableView(diff.table("rows"), {
      id: `change-${metric}`,
      actions: actionsFor(scene, "own", { metric }),
    }),
  );
}

async function compared(scene: Scene): Promise<Child[]> {
  const recorded = [...scene.about.metrics.keys()];
  const usual = COMPARED_METRICS.filter((metric) => recorded.includes(metric));
  const metrics = usual.length > 0 ? usual : recorded;
  const answers = await Promise.all(
    metrics.map((metric) => scene.ask("diff", { metric, by: "own", limit: ROWS })),
  );
  const cards = answers.map((answer, index) => changeCard(scene, metrics[index] ?? "", answer));
  return [
    notes(...answers),
    element("div", "columns", ...cards),
    cards.length === 0 && empty("The input has no samples. The GC view compares its pauses."),
  ];
}

export const overview: View = {
  name: "overview",
  title: "Overview",
  showsDump: true,
  metrics: [],
  async render(scene) {
    const { input, dump } = scene.about;
    if (!input) {
      return [
        dump
          ? await holdersCard(scene)
          : empty("Nothing is recorded yet. Choose a duration above, and press Record."),
      ];
    }
    return (scene.isComparing ? compared : single)(scene);
  },
};
