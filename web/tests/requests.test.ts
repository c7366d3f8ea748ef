/** The Requests view, on the service that tests/e2e/harness/synthetic_tails.py describes. */
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { Browser } from "playwright-core";
import { commandRows, filled, FORMS, jvmprof, launch, setting, Visit } from "./browser";

const INPUT = setting("TAILS");
const SECONDS = 20;
const EVERY_NAME = ["--explain=.", "--regex"];
let browser: Browser;

before(async () => (browser = await launch()));
after(() => browser.close());

async function assertRows(visit: Visit, id: string, expected: string[][]): Promise<void> {
  const rows = filled(await visit.rows(id)).map((row) => row.map((cell) => cell.replace("µ", "u")));
  assert.deepEqual(rows, expected);
}

/** The point of the heat map at this time, just above the label of this latency. */
async function pointAt(visit: Visit, second: number, label: string): Promise<[number, number]> {
  const [x] = await visit.point("#heat-picker", second / SECONDS);
  const [, y] = await visit.point(`.latency-axis :text-is("${label}")`, 0);
  return [x, y - 2];
}

/** Returns what the tooltip said at the end of the drag. */
async function drag(visit: Visit, from: [number, number], to: [number, number]): Promise<string> {
  const { mouse } = visit.page;
  await mouse.move(...from);
  await mouse.down();
  await mouse.move(...to, { steps: 2 });
  const tooltip = await visit.text("#tooltip");
  await mouse.up();
  return tooltip;
}

/** Where each bar of one request's lane starts and ends, in percent of the request. */
function bars(visit: Visit, kind: string): Promise<number[][]> {
  return visit.page.locator(`#one-request [data-kind=${kind}] i`).evaluateAll((all) =>
    all.map(({ style }) => {
      const [left, width] = [parseFloat(style.left), parseFloat(style.width)];
      return [Math.round(left), Math.round(left + width)];
    }),
  );
}

for (const form of FORMS) {
  describe(`the Requests view of ${form}`, () => {
    let visit: Visit;
    before(async () => (visit = await Visit.open(browser, form, INPUT)));
    after(() => visit.close());

    it("has the command line's endpoints, and explains a clicked one", async () => {
      await visit.click(visit.page.locator("#tab-requests"));
      await visit.page.locator("#heat-picker").waitFor();
      await assertRows(visit, "endpoints", commandRows("P99", "requests", INPUT));
      await visit.click(visit.page.locator("[data-table=endpoints]").getByText("POST /pay"));
      await visit.page.getByText(/^POST \/pay: \d+ requests took over/).waitFor();
      await assertRows(visit, "tail", commandRows("CAUSE", "requests", INPUT, "--explain=/pay"));
    });

    it("selects dragged requests for every view, until Back", async () => {
      await visit.go({ view: "requests" });
      const tooltip = await drag(
        visit,
        await pointAt(visit, 3.1, "1s"),
        await pointAt(visit, 9.1, "100ms"),
      );
      assert.match(tooltip, /Slower than 100 ms.*3s\.\.9\.2s\s+Requests\s+8$/s);
      await visit.reaches("slower-than", "100ms");
      assert.equal((await visit.state()).window, "3s..9.2s");
      assert.match(await visit.text(".chip:not(.unused)"), /slower-than\s+100ms/);
      const words = [`${INPUT}@3s..9.2s`, "--slower-than=100ms"];
      await assertRows(visit, "endpoints", commandRows("P99", "requests", ...words));
      await assertRows(visit, "tail", commandRows("CAUSE", "requests", ...words, ...EVERY_NAME));
      assert.match(await visit.text(), /8 requests took over 100 ms.*for a lock at Audit.write/s);

      const link = await visit.state();
      await visit.go({ ...link, view: "hotspots" });
      await visit.click("Show their wall time");
      await visit.reaches("metric", "wall");
      await assertRows(
        visit,
        "hotspots",
        commandRows("SELF", "top", ...words, "--metric=wall", "--limit=0"),
      );
      await visit.page.evaluate(() => history.go(-2));
      await visit.reaches("view", "requests");
      await visit.page.goBack();
      await visit.reaches("slower-than", null);
      assert.deepEqual(await visit.state(), { view: "requests" });
    });

    it("starts a dragged window before its requests began", async () => {
      await visit.go({ view: "requests" });
      await drag(visit, await pointAt(visit, 12.7, "1s"), await pointAt(visit, 13.1, "100ms"));
      await visit.reaches("slower-than", "100ms");
      const { window } = await visit.state();
      const words = [`${INPUT}@${window}`, "--slower-than=100ms"];
      const [first] = JSON.parse(jvmprof("requests", ...words, "--list", "--json")).rows;
      assert.equal(first.start_ns, 12.1e9);
      assert(parseFloat(window) <= 12.1, window);
    });

    it("counts in the tooltip what the drag selects", async () => {
      await visit.go({ view: "requests" });
      const tooltip = await drag(
        visit,
        await pointAt(visit, 12.7, "1s"),
        await pointAt(visit, 15.1, "1ms"),
      );
      await visit.reaches("slower-than", "1ms");
      const { window } = await visit.state();
      const words = ["requests", `${INPUT}@${window}`, "--slower-than=1ms", "--json"];
      const { count } = JSON.parse(jvmprof(...words));
      assert.deepEqual(tooltip.split("\n").slice(-3), [
        window,
        "Requests",
        String(Math.round(count)),
      ]);
    });

    it("takes an upright drag for all the time, and an empty one for nothing", async () => {
      await visit.go({ view: "requests" });
      await drag(visit, await pointAt(visit, 1, "1s"), await pointAt(visit, 3, "100ms"));
      assert.deepEqual(await visit.state(), { view: "requests" });
      const all = await drag(visit, await pointAt(visit, 2, "1s"), await pointAt(visit, 2, "1ms"));
      assert.match(all, /Requests\s+2,003$/);
      await visit.reaches("slower-than", "1ms");
      assert.equal((await visit.state()).window, undefined);
      await visit.go({ view: "requests", zoom: "0s..10s" });
      await drag(visit, await pointAt(visit, 2, "100ms"), await pointAt(visit, 2, "10ms"));
      await visit.reaches("window", "0s..10s");
    });

    it("draws the slowest request's timeline, or a clicked one's", async () => {
      await visit.go({ view: "requests" });
      const card = await visit.text("#one-request");
      assert.match(card, /^POST \/pay at 18s, which failed\s+Took\s+900 ms.*c0ffee/s);
      assert.deepEqual(await bars(visit, "lock"), [[10, 30]]);
      assert.deepEqual(await bars(visit, "gc"), [[30, 40]]);
      assert.equal((await bars(visit, "cpu")).length, 9);
      await assertRows(visit, "parts", [
        ["540 ms", "io", "com.acme.Bank.charge:7"],
        ["180 ms", "lock", "com.acme.Audit.write:41"],
        ["90.0 ms", "cpu", "com.acme.Shop.work:10"],
        ["90.0 ms", "gc"],
      ]);

      await visit.click(
        visit.page.locator("[data-table=slowest] tr", { hasText: "4.6s" }).locator("a"),
      );
      await visit.page.getByText("POST /pay at 4.6s").waitFor();
      await visit.reaches("one", "4600000000+220000000 POST /pay");
      assert.match(await visit.text("#one-request"), /^POST \/pay at 4.6s\s+Took\s+220 ms/);
      assert.match(await visit.text("[data-table=slowest] .current"), /^\s*4.6s/);
      assert.deepEqual([await bars(visit, "lock"), await bars(visit, "gc")], [[[0, 100]], []]);
      await visit.go({ view: "requests", one: "1+2 POST /pay" });
      assert.match(await visit.text(), /The input does not have this request/);
    });

    it("fits a phone, and brings a clicked request into view", () =>
      visit.at(390, 600, async () => {
        await visit.go({ view: "requests" });
        assert.deepEqual(await visit.misplaced(), []);
        const standIn = await visit.page
          .locator("[data-table=parts] tr:last-child .line")
          .evaluate((line) => getComputedStyle(line, "::before").content);
        assert.equal(standIn, '"[gc]"');
        await visit.page.locator("[data-table=slowest] a").first().click();
        await visit.reaches("one", "18000000000+900000000 POST /pay");
        assert(await visit.isSeen("#one-request [data-kind=lock]"));
      }));

    it("shows both sides of a comparison, and greys out a thread", async () => {
      const sides = { before: "0s..10s", after: "10s..17s" };
      await visit.go({
        view: "requests",
        baseline: sides.before,
        window: sides.after,
        thread: "worker",
      });
      assert.match(await visit.text(".chip.unused"), /thread/);
      for (const [side, window] of Object.entries(sides)) {
        const words = ["requests", `${INPUT}@${window}`];
        await assertRows(visit, `endpoints${side}`, commandRows("P99", ...words));
        await assertRows(visit, `tail${side}`, commandRows("CAUSE", ...words, ...EVERY_NAME));
      }
    });

    it("says why it is empty", async () => {
      await visit.go({ view: "requests", "slower-than": "5s" });
      assert.match(await visit.text(), /took over 5.00 s, of which none ended/);
      const without = await Visit.open(browser, form, setting("WITHOUT_REQUESTS"));
      await without.go({ view: "requests" });
      const text = await without.text();
      await without.close();
      assert.match(text, /The input has no requests: it was recorded with requests=off/);
    });
  });
}
