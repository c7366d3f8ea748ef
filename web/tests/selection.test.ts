/** That the page has one selection, and applies it everywhere. test_page_selection.py has the inputs. */
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { Browser } from "playwright-core";
import { commandRows, filled, FORMS, launch, setting, Visit } from "./browser";
import { walk } from "./walk";

const BUSY = setting("BUSY");
const SECONDS = 10;
const SEED = Number(process.env.JVMPROF_WALK_SEED ?? 1);
const ROUNDS = Number(process.env.JVMPROF_WALK_ROUNDS ?? 3);
let browser: Browser;

/** The starts of the baseline and the window, in whole seconds. */
async function starts(visit: Visit): Promise<number[]> {
  const { baseline, window } = await visit.state();
  return [baseline, window].map((text) => Math.round(parseFloat(text)));
}

async function dragSecond(visit: Visit, start: number, withShift: boolean): Promise<void> {
  await visit.page.keyboard[withShift ? "down" : "up"]("Shift");
  await visit.drag(start / SECONDS, (start + 0.8) / SECONDS);
  await visit.page.keyboard.up("Shift");
}

/** Opens a copy of the address's state, as a link would. */
async function reload(visit: Visit): Promise<void> {
  await visit.page.reload();
  await visit.drawn();
}

function cardText(visit: Visit, title: string): Promise<string> {
  return visit.text(`.card:has(h2:has-text("${title}"))`);
}

/** These go through no code that differs between the forms. */
function stepTests(busy: () => Visit): void {
  it("takes the earlier window as before, and keeps the one that was dragged first", async () => {
    const visit = busy();
    await visit.go({ view: "hotspots" });
    await dragSecond(visit, 4, false);
    await dragSecond(visit, 1, true);
    assert.deepEqual(await starts(visit), [1, 4]);
    await dragSecond(visit, 8, true);
    assert.deepEqual(await starts(visit), [4, 8]);
    await dragSecond(visit, 6, true);
    assert.deepEqual(await starts(visit), [4, 6]);
    await dragSecond(visit, 2, false);
    assert.deepEqual(await starts(visit), [2, 4]);
  });

  it("rounds a half as the command line does", async () => {
    const visit = busy();
    await visit.go({ view: "memory", class: "byte[]" }); // 238.5 MB
    assert.equal((await visit.rows("class"))[0][0], "238 MB");
  });

  it("takes a typed comparison", async () => {
    const visit = busy();
    await visit.go({ view: "hotspots", window: "5s.." });
    await visit.click("Compare");
    await visit.page.getByLabel("Before", { exact: true }).fill("..5s");
    await visit.page.keyboard.press("Enter");
    await visit.reaches("baseline", "..5s");
    assert.deepEqual(
      filled(await visit.rows("hotspots")),
      commandRows("METHOD", "diff", `${BUSY}@..5s`, "@5s..", "--by=method", "--limit=0"),
    );
  });

  it("explains a pause by all allocation, and forgets it when the window moves", async () => {
    const visit = busy();
    await visit.go({ view: "memory", metric: "alloc", tlab: "outside" });
    await visit.page.mouse.click(...(await visit.point('[data-lane="GC pauses"]', 2.5 / SECONDS)));
    await visit.reaches("view", "gc");
    assert.match(await visit.text(".chip.unused"), /tlab/);
    assert.deepEqual(
      filled(await visit.rows("explain-sites")).slice(0, 2),
      commandRows("PLACEMENT", "gc", BUSY, "--explain=2.5s").slice(0, 2),
    );
    await dragSecond(visit, 8, false);
    assert.match(await visit.text("#explanation"), /longest pause.*At\s8\.5s/s);
  });

  it("shows a leak whatever request is selected, and says that it is of all", async () => {
    const visit = busy();
    const leaks = commandRows("SITE", "top", BUSY, "--growing");
    const selections: Record<string, string>[] = [{ request: "/pay" }, { "slower-than": "p90" }];
    for (const chosen of selections) {
      const [flag] = Object.keys(chosen);
      await visit.go({ view: "memory", ...chosen });
      assert.deepEqual(filled(await visit.rows("growth")), leaks);
      assert.match(await cardText(visit, "Live heap growth"), RegExp(`Not narrowed by ${flag}`));
      await visit.go({ view: "memory", metric: "live", ...chosen });
      assert.equal(await visit.text(".chip.unused b"), flag);
      await visit.go({ view: "overview", ...chosen });
      assert.match(await visit.text(".findings"), /live heap grows at com.acme.Shop.export:30/);
    }
    await visit.go({ view: "memory", class: "String" });
    const text = await cardText(visit, "Live heap growth");
    assert.match(text, /No live sample matches the selection/);
    assert.doesNotMatch(text, /Nothing grew/);
  });

  it("says what a filter did to the locks, and to the pauses", async () => {
    const visit = busy();
    await visit.go({ view: "threads", metric: "alloc", class: "byte[]" });
    assert.match(await cardText(visit, "From lock to"), /lock samples have no class/);
    await visit.go({ view: "threads", metric: "wall", state: "io", cause: "io" });
    assert.match(await cardText(visit, "From lock to"), /Not narrowed by state or cause.*Audit/s);
    await visit.go({ view: "gc", "slower-than": "30ms" });
    assert.equal(await visit.text("main > .notes"), "");
    assert.match(await visit.text("#explanation"), /filtered by slower-than/);
  });

  it("explains the slow requests by all of their samples", async () => {
    const visit = busy();
    const expected = commandRows("CAUSE", "requests", BUSY, "--explain=/pay");
    for (const view of ["requests", "overview"]) {
      await visit.go({ view, request: "/pay", own: "org.eclipse", thread: "audit" });
      assert.deepEqual(filled(await visit.rows("tail")), expected);
    }
    assert.match(await cardText(visit, "Why the slow"), /Not narrowed by thread or own/);
  });

  it("splits a change into traffic and the cost of a request", async () => {
    const visit = busy();
    await visit.go({ view: "overview", baseline: "0s..4s", window: "5s..9s" });
    const words = ["diff", `${BUSY}@0s..4s`, "@5s..9s", "--metric=alloc"];
    assert.deepEqual(filled(await visit.rows("parts-alloc")), commandRows("COMES FROM", ...words));
    assert.deepEqual(filled(await visit.rows("requests-alloc")), commandRows("EACH", ...words));
  });

  it("undoes a search, a zoom and an order with Back, and keeps them in a link", async () => {
    const visit = busy();
    const { page } = visit;
    await visit.go({ view: "hotspots", window: "1s..9s" });
    await visit.click(page.locator("[data-table=hotspots] th").getByText("Method"));
    const sorted = await visit.rows("hotspots");
    assert.equal(sorted[0][4], "com.acme.Audit.flush");
    for (const text of ["ja", "java.util"]) {
      await page.locator("#search").fill(text);
      await visit.reaches("search", text);
    }
    await page.goBack();
    await visit.reaches("search", null);
    assert.equal(await page.locator("#search").inputValue(), "");
    await reload(visit);
    assert.deepEqual(await visit.rows("hotspots"), sorted);

    await visit.go({ view: "flame" });
    await page.locator("#flame-all").press("ArrowDown");
    await page.keyboard.press("Enter");
    await visit.reaches("frame-all", "java.lang.Thread.run");
    await reload(visit);
    assert.equal(await visit.text("#frame-bar code"), "java.lang.Thread.run");
    await page.goBack();
    await visit.reaches("frame-all", null);
    assert.equal(await page.locator("#frame-bar").isVisible(), false);
  });

  it("leaves Alt + Left to the browser, and makes one step of the arrow keys", async () => {
    const visit = busy();
    await visit.go({ view: "hotspots", window: "4s..5s" });
    await visit.page.locator("#brush").dispatchEvent("keydown", { key: "ArrowLeft", altKey: true });
    for (const window of ["4.2s..5.2s", "4.4s..5.4s"]) {
      await visit.page.locator("#brush").press("ArrowRight");
      await visit.reaches("window", window);
    }
    await visit.page.goBack();
    await visit.reaches("window", "4s..5s");
  });
}

function folderTests(): void {
  const folder = setting("VERSIONS");
  const difference = (first: string, second: string) =>
    commandRows(
      "CHANGE",
      "diff",
      `${folder}@version=${first}`,
      `@version=${second}`,
      "--by=method",
      "--limit=0",
    );
  let visit: Visit;
  before(async () => (visit = await Visit.open(browser, "serve", folder)));
  after(() => visit.close());

  it("compares whole versions, with neither on both sides", async () => {
    await visit.go({ view: "hotspots" });
    await visit.page.locator("#pick-against").selectOption("version=1.0");
    await visit.reaches("version", "1.2");
    assert.deepEqual(filled(await visit.rows("hotspots")), difference("1.0", "1.2"));
    await visit.go({ view: "hotspots", span: "10m", against: "version=1.2" });
    assert.equal(await visit.page.locator("#pick-version").inputValue(), "1.2");
    assert.deepEqual(filled(await visit.rows("hotspots")), difference("1.1", "1.2"));
    assert.match(
      await visit.text(".headline"),
      /Before:.* of version 1\.1\s+After:.* of version 1\.2/,
    );
    await visit.go({ view: "hotspots", version: "1.2", span: "5s", against: "earlier=1m" });
    assert.deepEqual(filled(await visit.rows("hotspots")), difference("1.1", "1.2"));
  });

  it("names each side, and no longer the other version once two windows are compared", async () => {
    await visit.go({ view: "gc", version: "1.1", against: "version=1.0", window: "0s..2.5s" });
    assert.match(await visit.text(), /Before:[^\n]*--version 1\.0.*After:[^\n]*--version 1\.1/s);
    await dragSecond(visit, 8, true);
    assert.equal(await visit.page.locator("#pick-against").inputValue(), "");
    assert.doesNotMatch(await visit.text(), /version 1\.0/);
  });

  it("applies a label that only samples have", async () => {
    await visit.go({ view: "hotspots", label: "tenant=big" });
    assert.deepEqual(
      filled(await visit.rows("hotspots")),
      commandRows("SELF", "top", folder, "--label=tenant=big", "--limit=0"),
    );
    assert.match(await visit.text(".chip:not(.unused)"), /tenant=big/);
  });

  it("greys out the filters in History", async () => {
    await visit.go({ view: "history", metric: "wall", state: "io", root: "Shop.handle" });
    assert.deepEqual(await visit.page.locator(".chip.unused b").allTextContents(), [
      "state",
      "root",
    ]);
    assert.equal(await visit.page.locator("#pick-state").count(), 0);
  });
}

describe("the selection", () => {
  before(async () => (browser = await launch()));
  after(() => browser.close());
  for (const [index, form] of FORMS.entries()) {
    describe(form, () => {
      let visit: Visit;
      const words = [`${BUSY}@2s..3s`, setting("DUMP"), "--thread=audit"];
      before(async () => (visit = await Visit.open(browser, form, ...words)));
      after(() => visit.close());

      it("does not leave the page from a first step that fails", async () => {
        await visit.page.evaluate(() => history.replaceState(history.state, "", "#window=50s.."));
        await reload(visit);
        await visit.click("Clear the selection");
        await visit.reaches("window", null);
      });

      it("names a holder's line from the whole input, however the page was opened", async () => {
        await visit.go({ view: "memory" });
        assert.match(await visit.text("[data-table=holders]"), /allocated at.*Shop\.export:30/);
      });

      it("takes ISO times in any zone", async () => {
        const expected = commandRows("SELF", "top", `${BUSY}@4.5s..6s`, "--limit=0");
        for (const window of [
          "2025-06-15T15:06:44.5Z..2025-06-15T13:06:46-02:00",
          "2025-06-15T20:36:44.5..2025-06-15T16:06:46+01", // TZ is 5:30 ahead of UTC
        ]) {
          await visit.go({ view: "hotspots", window });
          assert.deepEqual(filled(await visit.rows("hotspots")), expected);
        }
      });

      it("gives every view the command line's figures", () =>
        walk(visit, BUSY, SEED * FORMS.length + index, ROUNDS));

      if (form === "report") {
        stepTests(() => visit);
      }
    });
  }
  describe("a folder", folderTests);
});
