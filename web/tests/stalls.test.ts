/** The timeline's lanes, the causes of waiting, and the process's memory. */
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import type { Browser } from "playwright-core";
import { commandRows, filled, launch, setting, Visit } from "./browser";

const SECONDS = 40;

/** Points at a time in an element that spans the input, and gives the tooltip on one line. */
async function tooltipAt(visit: Visit, selector: string, second: number): Promise<string> {
  await visit.page.locator(selector).scrollIntoViewIfNeeded();
  await visit.page.mouse.move(...(await visit.point(selector, second / SECONDS)));
  return (await visit.text("#tooltip")).replace(/\s+/g, " ");
}

function lane(title: string): string {
  return `[data-lane="${title}"]`;
}

/** The share of a lane's height that is painted at a time. */
function paintedAt(visit: Visit, title: string, second: number): Promise<number> {
  return visit.page.locator(`${lane(title)} canvas`).evaluate((canvas: HTMLCanvasElement, at) => {
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;
    const { data } = context.getImageData(canvas.width * at, 0, 1, canvas.height);
    return data.filter((alpha, index) => index % 4 === 3 && alpha > 0).length / canvas.height;
  }, second / SECONDS);
}

describe("what holds a program up", () => {
  let browser: Browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());

  describe("in one recording", () => {
    const input = setting("STALLED");
    let visit: Visit;
    before(async () => (visit = await Visit.open(browser, "report", input)));
    after(() => visit.close());

    it("stacks the parts of allocation, and gives their sum as the peak", async () => {
      assert.equal(await visit.text('[data-label="Allocation"] .figure'), "100 MB/s");
      assert((await paintedAt(visit, "Allocation", 10)) > 0.85);
      assert.match(
        await tooltipAt(visit, lane("Allocation"), 10),
        /Inside TLAB 60.0 MB\/s Outside TLAB 40.0 MB\/s/,
      );
    });

    it("has lock holders, safepoints and throttling on the timeline", async () => {
      const locks = (second: number) => tooltipAt(visit, lane("Lock waits"), second);
      assert.match(await locks(6), /held by billing at com.acme.Ledger.flush:41 2.00 threads/);
      assert.match(await locks(14), /held by backup at com.acme.Ledger.export:77 2.00 threads/);
      assert.doesNotMatch(await locks(10), /held by/);
      assert.equal(
        await tooltipAt(visit, lane("Safepoints"), 20),
        "Safepoint for ThreadDump at 20s Stopped 400 ms Of that, to reach it 100 ms " +
          "Last thread to stop sorter",
      );
      assert.match(await tooltipAt(visit, lane("Throttled"), 30), /Throttled periods 70.0%/);
      assert.match(await tooltipAt(visit, lane("Throttled"), 35), /Throttled periods 0.0%/);
    });

    it("gives the causes of waiting and the holders that the command gives", async () => {
      await visit.go({ view: "threads", causes: "on", window: "5s..25s" });
      const top = (...flags: string[]) => commandRows("%", "top", `${input}@5s..25s`, ...flags);
      assert.deepEqual(filled(await visit.rows("waiting-wall")), top("--by=cause"));
      assert.deepEqual(filled(await visit.rows("waiting-lock")), top("--by=class,own,holder"));
      await visit.click(visit.page.getByRole("link", { name: "lock", exact: true }));
      assert.match(await visit.text(".headline"), /: 14\.0 s/);
    });

    it("keeps of a link's grouping what another metric has", async () => {
      await visit.go({});
      await visit.click(visit.page.getByRole("link", { name: /^Threads wait for a lock/ }));
      await visit.reaches("by", "class,own,holder");
      await visit.choose("metric", "alloc");
      assert.equal(await visit.page.locator("#pick-by").inputValue(), "class,own");
      await visit.go({ view: "hotspots", metric: "wall", by: "cause,own" });
      await visit.choose("metric", "cpu");
      assert.deepEqual(
        filled(await visit.rows("hotspots")),
        commandRows("%", "top", input, "--by=own"),
      );
    });

    it("has no link from a row that stands for no method, or no thread", async () => {
      for (const state of [{ view: "hotspots", by: "site" }, { view: "threads" }]) {
        await visit.go(state);
        assert.match(await visit.text(), /^\[.*\]$/m);
        assert.equal(await visit.page.locator('main a[href*="%5B"]').count(), 0);
      }
    });

    it("scrolls to a search's first match, however deep in the tree", async () => {
      await visit.go({ view: "tree" });
      await visit.page.locator("#search").fill("mark69");
      await visit.reaches("search", "mark69");
      assert(await visit.isSeen(".label.match"));
    });

    it("colours a thread by cause, with a stop at its own time", async () => {
      await visit.go({ view: "threads" });
      await visit.click("Causes of waiting");
      const worker = '.thread-lanes canvas[aria-label$="worker"]';
      assert.match(await tooltipAt(visit, worker, 20.3), /safepoint 200 ms$/);
      assert.doesNotMatch(await tooltipAt(visit, worker, 20.7), /safepoint/);
    });

    it("charts the parts of the process's memory, and names the native sites", async () => {
      await visit.go({ view: "memory", thread: "worker" });
      assert.match(
        await tooltipAt(visit, ".memory-picker", 20),
        /resident 350 MB unexplained 10.0 MB malloc in use 140 MB heap 200 MB$/,
      );
      await visit.go({ view: "memory", window: "10s..30s" });
      const part = `${input}@10s..30s`;
      assert.deepEqual(
        filled(await visit.rows("process-after-rows")),
        commandRows("PART", "memory", part).map((row) => row.slice(0, 5)),
      );
      assert.deepEqual(
        filled(await visit.rows("native-sites")),
        commandRows("%", "top", part, "--metric=native", "--by=own"),
      );
      await visit.go({ view: "memory", baseline: "0s..10s", window: "30s..40s" });
      assert.match(await visit.text(), /0s\.\.10s: 300 MB.*30s\.\.40s: 450 MB/s);
    });

    it("folds the timeline away, and keeps the window", async () => {
      await visit.go({ view: "hotspots", window: "0s..10s" });
      await visit.click("Timeline");
      assert(await visit.page.locator("#timeline").isHidden());
      await visit.page.getByLabel("Window", { exact: true }).fill("0s..20s");
      await visit.page.keyboard.press("Enter");
      await visit.reaches("window", "0s..20s");
      await visit.click("Timeline");
      const [left] = await visit.point("#brush", 0.5);
      assert(Math.abs((await visit.point(".selection.window", 1))[0] - left) < 2);
    });
  });

  it("has gaps where nothing was recorded, or a sampler was off", async (test) => {
    const visit = await Visit.open(browser, "serve", setting("INTERRUPTED"));
    test.after(() => visit.close());
    for (const title of ["CPU", "Heap", "Threads"]) {
      const painted = [9.9, 15, 25].map(async (time) => (await paintedAt(visit, title, time)) > 0);
      assert.deepEqual(await Promise.all(painted), [true, false, true], title);
    }
    assert.match(await tooltipAt(visit, lane("Heap"), 12), /UTC Nothing was recorded here$/);
    assert.match(await tooltipAt(visit, lane("CPU"), 25), /CPU 1.00 cores/);
    assert.doesNotMatch(await tooltipAt(visit, lane("CPU"), 35), /CPU/);

    await visit.drag(12 / SECONDS, 18 / SECONDS);
    assert.deepEqual(await visit.state(), {});
    await visit.go({ window: "9.5s..10.5s" });
    await visit.page.locator("#brush").press("ArrowRight");
    await visit.reaches("window", "20s..21s");
  });
});
