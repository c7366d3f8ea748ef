import { barChart } from "../charts/bars";
import { type Answer, measureOf, type Row } from "../data/answer";
import type { Scene } from "../scene";
import { navigate } from "../state";
import { card, empty, picker, toolbar } from "../ui/controls";
import { type Child, element } from "../ui/dom";
import { format, polish } from "../ui/format";
import { caption, notes } from "../ui/result";
import { tableView } from "../ui/table";
import { actionsFor } from "./actions";
import { processMemory } from "./process_memory";
import { unfitFilters } from "./unnarrowed";
import type { View } from "./view";

const ROWS = 8;
const [GROWTH_ROWS, HOLDER_ROWS] = [20, 25];
const GROWTH_GROUPINGS = new Map([
  ["site", "site (nearest Java line)"],
  ["own", "line of your own code"],
  ["class", "class"],
]);
const SIZE_ORDER = ["under", "100 B", "1 kB", "10 kB", "100 kB", "1 MB", "10 MB", "["];

/** Bars for one window, and the table of changes for two. */
function shares(scene: Scene, id: string, answer: Answer, rows: Row[]): Child {
  const table = answer.table("rows");
  if (scene.isComparing) {
    return tableView({ ...table, rows }, { id });
  }
  return barChart(
    rows.map((row) => ({
      label: row.text("name"),
      value: row.number("self"),
      text: `${format(row.number("self"), measureOf(table, "self"))} · ${format(row.number("self_percent"), { unit: "percent" })}`,
      colour: /outside|humongous/.test(row.text("name")) ? "outside" : "inside",
    })),
  );
}

interface Ranking {
  id: string;
  metric: string;
  by: string;
}

function rankingCard(
  scene: Scene,
  title: string,
  { id, metric, by }: Ranking,
  answer: Answer,
  ...above: Child[]
): Child {
  const href = scene.state.link({ view: "hotspots", metric, by, focus: null });
  return card(
    element("span", {}, title, element("a", { href }, "Show all")),
    ...above,
    unfitFilters(scene, metric),
    tableView(answer.table("rows"), {
      id,
      search: scene.state.get("search"),
      actions: actionsFor(scene, by, { metric }),
    }),
  );
}

/** Who holds native memory, unless that is the metric, and so is at the top of the view. */
async function nativeSitesCard(scene: Scene): Promise<Child> {
  if (!scene.about.metrics.has("native") || scene.metric === "native") {
    return null;
  }
  const ranking = { id: "native-sites", metric: "native", by: "own" };
  const limit = scene.state.has("search") ? "0" : String(ROWS);
  const answer = await scene.ask("top", { metric: ranking.metric, by: ranking.by, limit });
  return rankingCard(scene, "Native memory in use", ranking, answer, caption(answer));
}

async function allocationCards(scene: Scene, metric: string): Promise<Child[]> {
  const search = scene.state.get("search");
  const top = (by: string, limit: number) => scene.ask("top", { metric, by, limit: String(limit) });
  const [classes, sites, placement, sizes] = await Promise.all([
    top("class", search ? 0 : ROWS),
    top("site", search ? 0 : ROWS),
    top("placement", 0),
    top("size", 0),
  ]);
  const rank = (row: Row) => SIZE_ORDER.findIndex((start) => row.text("name").startsWith(start));
  const bySize = sizes.table("rows").rows.toSorted((first, second) => rank(first) - rank(second));
  const ranking = (title: string, by: string, answer: Answer) =>
    rankingCard(scene, title, { id: by, metric, by }, answer);
  const charts = element(
    "div",
    "stack",
    metric.startsWith("alloc") &&
      card(
        "Inside and outside TLABs",
        shares(scene, "placement", placement, placement.table("rows").rows),
      ),
    card("Object size", shares(scene, "size", sizes, bySize)),
  );
  const hasRows = bySize.length > 0;
  return [
    caption(classes),
    hasRows && ranking("Sites", "site", sites),
    hasRows && element("div", "columns", ranking("Classes", "class", classes), charts),
  ];
}

async function growthCard(scene: Scene, metric: string, title: string): Promise<Child> {
  if (!scene.about.metrics.has(metric)) {
    return null;
  }
  // As `top --growing` groups, unless the user or a finding has chosen.
  const chosen = scene.state.get("by");
  const by = GROWTH_GROUPINGS.has(chosen) ? chosen : metric === "live" ? "site" : "own";
  const answer = await scene.ask(scene.isComparing ? "top" : "growth", { metric, by, limit: "0" });
  const rows = tableView(answer.table("rows"), {
    id: metric === "live" ? "growth" : `${metric}-growth`,
    search: scene.state.get("search"),
    firstRows: GROWTH_ROWS,
    actions: actionsFor(scene, by, { metric }),
  });
  const grouping = picker(`${metric}-by`, "Group by", GROWTH_GROUPINGS, by, (value) =>
    navigate({ by: value }),
  );
  const top = toolbar(element("h2", {}, title), grouping);
  return card(null, top, unfitFilters(scene, metric), notes(answer), rows);
}

export async function holdersCard(scene: Scene): Promise<Child> {
  if (!scene.about.dump) {
    return null;
  }
  const answer = await scene.source.fixed("holders");
  const rows = tableView(answer.table("rows"), {
    id: "holders",
    firstRows: HOLDER_ROWS,
    among: `the ${answer.table("rows").rows.length} biggest holders. \`jvmprof heap --limit 0\` lists all`,
    search: scene.state.get("search"),
  });
  const rest = answer.tables.at(-1);
  return card(
    `Biggest holders in ${scene.about.dump}`,
    caption(answer),
    rows,
    rest?.shape === "prose" && element("p", "hint", polish(rest.title ?? "")),
  );
}

export const memory: View = {
  name: "memory",
  title: "Memory",
  showsDump: true,
  metrics: ["alloc", "alloc-objects", "live", "native", "native-alloc"],
  async render(scene, lifetime) {
    const metric = scene.metrics.has(scene.metric) ? scene.metric : undefined;
    const [allocation, growth, process, nativeSites, nativeGrowth, holders] = await Promise.all([
      metric ? allocationCards(scene, metric) : [],
      growthCard(scene, "live", "Live heap growth"),
      processMemory(scene, lifetime),
      nativeSitesCard(scene),
      growthCard(scene, "native", "Native memory growth"),
      holdersCard(scene),
    ]);
    if (!metric && !holders && process.cards.length === 0) {
      return [empty("There are no allocation samples, no memory readings, and no heap dump.")];
    }
    const heap = [growth, holders];
    const outside = [...process.cards, nativeSites, nativeGrowth];
    if (process.isGrowing) {
      return [...outside, ...allocation, ...heap];
    }
    const isNative = metric?.startsWith("native");
    return [...allocation, ...(isNative ? [...outside, ...heap] : [...heap, ...outside])];
  },
};
