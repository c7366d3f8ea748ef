/** Nothing is hidden or out of reach. tests/e2e/test_page_reach.py makes the inputs. */
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { Browser } from "playwright-core";
import { commandRows, filled, jvmprof, launch, setting, Visit } from "./browser";

const CROWDED = setting("CROWDED");
const ORDER = "com.acme.Shop$Bulk.accept";
const FLAME_ROW = 18;
let browser: Browser;
let visit: Visit;

async function names(table: string): Promise<string[]> {
  return visit.page.locator(`[data-table="${table}"] .label`).allTextContents();
}

/** Clicks a link, and waits until what it leads to is drawn. */
async function follow(name: string | RegExp, within = "main"): Promise<void> {
  const link = visit.page.locator(within).getByRole("link", { name, exact: true }).first();
  const href = await link.getAttribute("href");
  await visit.page.evaluate(() =>
    addEventListener("hashchange", () => (document.body.dataset.reached = location.hash), {
      once: true,
    }),
  );
  await link.click();
  await visit.page.waitForFunction((hash) => document.body.dataset.reached === hash, href);
  await visit.page.evaluate(() => delete document.body.dataset.reached);
  await visit.drawn();
}

async function hover(graph: string, across: number, row: number): Promise<string> {
  const [x, y] = await visit.point(`#flame-${graph}`, across, 0);
  await visit.page.mouse.move(x, y + (row + 0.5) * FLAME_ROW);
  return (await visit.text("#tooltip")).replaceAll("\n", " ");
}

async function withInput(words: string[], body: (other: Visit) => Promise<void>): Promise<void> {
  const other = await Visit.open(browser, "serve", ...words);
  await body(other).finally(() => other.close());
}

function hiddenRowTests(): void {
  it("lists every leak, as top --growing does", async () => {
    await visit.go({ view: "memory" });
    const rows = filled(await visit.rows("growth"));
    assert.equal(rows.length, 14);
    assert.deepEqual(rows, commandRows("GROWTH", "top", CROWDED, "--growing"));
  });

  it("finds threads, holders and folded rows", async () => {
    await visit.go({ view: "threads", search: "rare-77-" });
    assert.equal((await names("drill-down"))[0], "rare-77-t");
    await visit.go({ view: "threads", search: "stuck" });
    assert.deepEqual(await names("states-rows"), ["stuck"]);
    await visit.go({ view: "memory", search: "Holder39x" });
    assert.equal((await names("holders"))[0], "app.Holder39x.cache");
    for (const comparison of [{}, { baseline: "0s..10s", window: "10s..20s" }]) {
      await visit.go({ view: "tree", search: "NEEDLE77x", ...comparison });
      assert.deepEqual((await names("tree")).slice(2), [
        "com.acme.Rare.é77",
        "org.lib.Deep.needle77x",
      ]);
    }
    await visit.go({ view: "tree", search: "more" });
    assert.match(await visit.text(), /“more” is not among the names in this selection's cpu/);
  });

  it("opens a fold, and Back closes it", async () => {
    await visit.go({ view: "tree" });
    await follow("[130 more]");
    assert((await names("tree")).includes("com.acme.Rare.é100"));
    await visit.page.getByLabel("Rows under com.acme.Rare.é0", { exact: true }).click();
    assert((await names("tree")).includes("org.lib.Deep.needle0x"));
    await visit.page.goBack();
    await visit.page.getByText("[130 more]").waitFor();

    await visit.go({ view: "threads" });
    await follow("[130 more]", '[data-table="drill-down"]');
    assert((await names("drill-down")).includes("rare-0-t"));
    await follow("[130 idle]");
    assert((await names("states-rows")).includes("rare-0-t"));
  });

  it("links packages, jars and classes", async () => {
    for (const [by, name] of [
      ["package", "org.lib"],
      ["binary", "org.jar"],
      ["class", "org.lib.D"],
    ]) {
      await visit.go({ view: "hotspots", by });
      await follow(name);
      const [first] = commandRows("SELF", "top", CROWDED, `--own=${name}`);
      assert.deepEqual(filled(await visit.rows("hotspots"))[0], first);
    }
  });
}

function reachTests(): void {
  for (const [width, height] of [
    [1280, 800],
    [1024, 768],
    [800, 700],
  ]) {
    it(`keeps a clicked method and its callees in reach at ${width}x${height}`, () =>
      visit.at(width, height, async () => {
        await visit.go({ view: "hotspots" });
        await follow(ORDER);
        assert(await visit.isSeen("#method code"));
        const callee = '.call-graph a[href*="C.c"]';
        await visit.page
          .locator(callee)
          .evaluate((node) => node.scrollIntoView({ block: "nearest" }));
        assert(await visit.isSeen(callee));
      }));
  }

  it("draws the calls that graph has, and the source at its costliest line", async () => {
    await visit.go({ view: "hotspots", focus: ORDER });
    const { nodes } = JSON.parse(jvmprof("graph", ORDER, CROWDED, "--json"));
    assert.deepEqual(
      await visit.page.locator(".call-graph .node title").allTextContents(),
      nodes.map((node: { name: string }) => node.name),
    );
    assert.match(await visit.text("#source .centre"), /^60\.0 s\s+4\s+step4/);
    await visit.go({
      view: "hotspots",
      focus: "com.acme.Shop.handle",
      metric: "wall",
      thread: "main",
    });
    assert.match(await visit.text("#method"), /No wall sample of this selection runs through it/);
  });

  it("opens the back traces and the source at the clicked line", async () => {
    await visit.go({ view: "hotspots", by: "line" });
    await follow(`${ORDER}:67`);
    assert.deepEqual((await names("callers")).slice(0, 2), [
      `${ORDER}:67`,
      "com.acme.Shop.handle:9",
    ]);
    assert.match(await visit.text("#source .current"), /67\s+step67/);
    assert(await visit.isSeen("#source .current .code"));
    assert.match(await visit.text("[data-table=hotspots] .current"), /accept:67/);
  });

  it("leaves most of the source's panel to the code", async () => {
    await visit.go({ view: "hotspots", focus: "com.acme.Shop.handle" });
    assert.deepEqual(await visit.page.locator("#source th:visible").allInnerTexts(), [
      "CPU",
      "Line",
      "Source",
    ]);
  });

  it("scrolls to a finding's evidence, without the old search", async () => {
    await visit.go({ search: "nothing" });
    await follow(/keeps growing|grows/);
    assert(await visit.isSeen('[data-table="growth"] tbody tr'));
    assert.equal((await names("growth"))[0], "com.acme.Leak.keep:14");
  });

  it("shows blocked threads and the heap dump on the first screen", async () => {
    await visit.go({});
    assert(await visit.isSeen(".signposts"));
    await follow(/^1 thread was blocked for 10\.0 s/);
    assert.equal((await names("hotspots"))[0], "stuck");
    await visit.go({});
    await follow(/^Heap dump app\.hprof.*Holder0x/);
    assert(await visit.isSeen('[data-table="holders"] tbody tr'));
  });

  it("closes boxes with Escape, and only then clears the window", async () => {
    await visit.go({ view: "hotspots", focus: ORDER, window: "1s..9s" });
    await visit.click("Filter");
    await visit.page.keyboard.press("Escape");
    assert.equal(await visit.page.getByLabel("Name to filter by").isVisible(), false);
    for (const target of ["#field-baseline", "#brush"]) {
      await visit.click("Compare");
      await visit.page.locator(target).press("Escape");
      assert.equal(await visit.page.locator("#field-baseline").isVisible(), false);
    }
    assert.equal((await visit.state()).focus, ORDER);
    await visit.page.keyboard.press("Escape");
    await visit.reaches("focus", null);
    assert.equal((await visit.state()).window, "1s..9s");
    await visit.page.keyboard.press("Escape");
    await visit.reaches("window", null);
  });

  it("has nothing beyond the edge of a phone", () =>
    visit.at(390, 800, async () => {
      const views = await visit.page
        .locator("nav a")
        .evaluateAll((tabs) => tabs.map(({ id }) => id.slice("tab-".length)));
      const compared = { baseline: "0s..10s", window: "10s..20s", root: ORDER };
      for (const state of [...views.map((view) => ({ view, focus: ORDER })), compared]) {
        await visit.go(state);
        const beyond = await visit.page.evaluate(() =>
          [
            ...document.querySelectorAll(
              "body *:not(.call-graph, .call-graph *, #source *, .axis *, .chip *)",
            ),
          ]
            .filter((each) => each.getBoundingClientRect().right > innerWidth + 1)
            .map((each) => `${each.tagName} ${each.className} ${each.textContent?.slice(0, 40)}`),
        );
        assert.deepEqual(beyond, [], JSON.stringify(state));
        assert.deepEqual(await visit.misplaced(), [], JSON.stringify(state));
      }
    }));

  it("starts another view at its top on a phone", () =>
    visit.at(390, 500, async () => {
      await visit.go({ view: "memory" });
      await follow("Show all", ".card:has([data-table=class])");
      assert(await visit.isSeen("#tab-hotspots"));
    }));

  it("shows a tooltip on a tap, until the next one", async () => {
    await visit.go({ view: "hotspots" });
    await visit.page.touchscreen.tap(...(await visit.point("[data-lane=CPU]", 0.5)));
    await visit.page.locator("#tooltip", { hasText: "4.00 cores" }).waitFor();
    await visit.page.locator("h1").tap();
    await visit.page.locator("#tooltip").waitFor({ state: "hidden" });
  });
}

function flameTests(): void {
  it("shows lines in the flame graph, and roots a focused one", async () => {
    await visit.go({ view: "hotspots", by: "line" });
    await visit.page.getByRole("link", { name: `${ORDER}:67` }).hover();
    await follow("Flame graph");
    assert.match(await hover("callees", 0.9, 1), /accept:67 Total 20\.0 s/);
    await visit.page.locator("#flame-callees").press("ArrowDown");
    await visit.page.keyboard.press("ArrowDown");
    await visit.page.keyboard.press("r");
    await visit.reaches("root", "com.acme.A.a");
    assert.match(await hover("all", 0.5, 2), /^com.acme.B.b:1 Total 60\.0 s/);
  });

  it("splits frames by tier", async () => {
    await visit.go({ view: "flame", colour: "tier" });
    assert.equal(await visit.text("main .legend"), "Interpreted\nC2");
    assert.match(await hover("all", 0.5, 3), /accept .* interpreted 25\.0% c2 75\.0%/);
    const [interpreted, compiled, callee] = await visit.page.locator("#flame-all").evaluate(
      (canvas: HTMLCanvasElement, height) =>
        [
          [0.1, 3],
          [0.5, 3],
          [0.1, 4],
        ].map(([across, row]) =>
          canvas
            .getContext("2d")
            ?.getImageData(across * canvas.width, row * height + 1, 1, 1)
            .data.join(),
        ),
      FLAME_ROW,
    );
    assert(interpreted !== compiled && compiled === callee);
    await visit.go({ view: "flame", colour: "tier", metric: "alloc" });
    assert.match(await visit.text(), /These samples have no tier/);
  });

  it("takes a clicked name as it is, with --regex", async () => {
    await visit.go({ view: "hotspots", regex: "on" });
    await follow(ORDER);
    assert.equal((await visit.rows("callers"))[0][0], "60.0 s");
    assert.match(await visit.text("#source"), /step67/);
    await visit.click(visit.page.getByRole("button", { name: "Set as root" }));
    assert.match(await visit.text(".headline"), /: 80\.0 s/);
  });
}

function wordingTests(): void {
  it("colours a fall in throughput as it does longer pauses", async () => {
    await visit.go({ view: "gc", baseline: "0s..10s", window: "10s..20s" });
    const change = (figure: string) =>
      visit.page
        .locator('[data-table="gc-change"] tr', { hasText: figure })
        .locator("td:last-child")
        .evaluate((cell) => [cell.textContent?.[0], getComputedStyle(cell).color]);
    const [throughput, pauses] = [await change("Throughput"), await change("Pauses: Total")];
    assert.deepEqual([throughput[0], pauses[0], throughput[1]], ["-", "+", pauses[1]]);
  });

  it("spells long times in larger units, and takes them back", () =>
    withInput([setting("LONG")], async (long) => {
      assert.match(await long.text("#title"), /5\.00 h/);
      await long.go({ view: "hotspots", window: "1h30m..2h30m20s" });
      assert.match(await long.text(".headline"), /in 1h30m\.\.2h30m20s: 30\.2 min/);
      assert.equal((await long.rows("hotspots"))[0][0], "30.2 min");
    }));

  it("says why a view is empty", async () => {
    await withInput([setting("DUMP")], async (other) => {
      await other.go({ view: "flame" });
      assert.match(await other.text(), /^The input is a heap dump alone/);
    });
    assert.match(jvmprof("top", setting("GC_LOG")), /a GC log holds only collections/);
    await visit.go({ view: "threads", search: "nobody" });
    assert.match(await visit.text(), /No thread of the selection has “nobody” in its name/);
    await visit.go({ view: "gc", window: "2s..2.5s" });
    assert.match(await visit.text(), /This time has no pause/);
  });

  it("keeps a warning to its view", () =>
    withInput([setting("COLLAPSED"), setting("GC_LOG")], async (other) => {
      await other.go({ view: "gc" });
      assert.match(await other.text(), /gc\.log has no times/);
      await other.go({ view: "hotspots" });
      assert.doesNotMatch(await other.text(), /gc\.log has no times/);
    }));
}

describe("the page", () => {
  before(async () => {
    browser = await launch();
    const words = [CROWDED, setting("DUMP"), `--src=${setting("FOLDER")}/src`];
    visit = await Visit.open(browser, "report", ...words);
    await visit.page.setViewportSize({ width: 1280, height: 800 });
  });
  after(() => visit.close().finally(() => browser.close()));
  hiddenRowTests();
  reachTests();
  flameTests();
  wordingTests();
});
