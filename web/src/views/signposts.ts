/** Links from the first screen to what other views would hide: blocked threads and a heap dump. */
import { measureOf } from "../data/answer";
import type { Scene } from "../scene";
import type { Changes } from "../state";
import { type Child, element } from "../ui/dom";
import { format } from "../ui/format";

function signpost(scene: Scene, title: string, detail: string, changes: Changes): HTMLElement {
  const href = scene.state.link({ ...changes, search: null, focus: null });
  return element(
    "li",
    {},
    element("a", { href }, element("b", {}, title), element("span", {}, detail)),
  );
}

/** Lock waits cover more kinds of lock than the state "blocked" does. */
async function blockedThreads(scene: Scene): Promise<Child> {
  const metric = ["lock", "wall"].find((name) => scene.about.metrics.has(name));
  if (!metric) {
    return null;
  }
  const selection = {
    metric,
    state: metric === "wall" ? "blocked" : null,
    cause: null,
    class: null,
  };
  const answer = await scene.ask("top", { ...selection, by: "thread", limit: "0" });
  const table = answer.table("rows");
  const [first] = table.rows;
  if (!first) {
    return null;
  }
  const time = (amount: number) => format(amount, measureOf(table, "self"));
  const threads =
    table.rows.length === 1
      ? "1 thread was"
      : `${format(table.rows.length, { unit: "count" })} threads were`;
  return signpost(
    scene,
    `${threads} blocked for ${time(answer.record().number("total"))}`,
    `Longest: ${first.text("name")}, for ${time(first.number("self"))}`,
    { ...selection, view: "hotspots", by: "thread,own" },
  );
}

async function heapDump(scene: Scene): Promise<Child> {
  const { dump } = scene.about;
  if (!dump) {
    return null;
  }
  const [first] = (await scene.source.fixed("holders")).table("rows").rows;
  const detail = first
    ? `Biggest holder: ${first.text("name")}, with ${format(first.number("retained_bytes"), { unit: "bytes" })}`
    : "It has no reachable objects";
  return signpost(scene, `Heap dump ${dump}`, detail, { view: "memory", show: "holders" });
}

export async function signposts(scene: Scene): Promise<Child> {
  const items = await Promise.all([blockedThreads(scene), heapDump(scene)]);
  return items.some(Boolean) && element("ul", "signposts", ...items);
}
