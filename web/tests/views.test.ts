/** Each view, in both forms of the page, against what test_page.py planted and the command line. */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import type { Browser } from "playwright-core";
import { commandRows, filled, type Form, FORMS, jvmprof, launch, setting, Visit } from "./browser";

const SHOP = setting("SHOP");
const SECONDS = 20;
const VIEWS = ["overview", "flame", "hotspots", "tree", "threads", "memory", "gc"];
const FLAME_ROW = 18;
let browser: Browser;

function assertWindow(text: string, start: number, end: number): void {
  const pixel = 0.03;
  const [from, to] = text.split("..").map(parseFloat);
  assert(Math.abs(from - start) <= pixel && Math.abs(to - end) <= pixel, text);
}

/** Points at a frame, and returns the tooltip. */
async function hover(visit: Visit, graph: string, across: number, row: number): Promise<string> {
  const [x, y] = await visit.point(`#flame-${graph}`, across, 0);
  await visit.page.mouse.move(x, y + (row + 0.5) * FLAME_ROW);
  return (await visit.text("#tooltip")).replaceAll("\n", " ");
}

function timelineTests(shop: () => Visit): void {
  it("filters by a dragged window, with the command line's numbers", async () => {
    const visit = shop();
    await visit.go({ view: "hotspots" });
    await visit.drag(8 / SECONDS, 14 / SECONDS);
    const { window } = await visit.state();
    assertWindow(window, 8, 14);
    assert.deepEqual(
      filled(await visit.rows("hotspots")),
      commandRows("SELF", "top", `${SHOP}@${window}`, "--limit=0"),
    );
    const headline = jvmprof("top", `${SHOP}@${window}`).split("\n")[0];
    assert.equal(await visit.text(".headline"), headline.replace("+-", "±"));

    await visit.drag(14 / SECONDS, 18 / SECONDS);
    assertWindow((await visit.state()).window, 8, 18);
    await visit.page.goBack();
    await visit.reaches("window", window);
  });

  it("compares two dragged windows in every view", async () => {
    const visit = shop();
    await visit.go({ view: "hotspots" });
    await visit.drag(12 / SECONDS, 18 / SECONDS);
    await visit.click("Compare");
    await visit.drag(2 / SECONDS, 8 / SECONDS);
    const { baseline, window } = await visit.state();
    assertWindow(baseline, 2, 8);
    assertWindow(window, 12, 18);
    const rows = filled(await visit.rows("hotspots"));
    assert.deepEqual(
      rows,
      commandRows(
        "CHANGE",
        "diff",
        `${SHOP}@${baseline}`,
        `@${window}`,
        "--by=method",
        "--limit=0",
      ),
    );
    assert.deepEqual(
      [rows[0][2], rows[0][4], rows[0][5]],
      ["+1.00 s/s", "* new", "java.util.Arrays.copyOf"],
    );
    for (const view of VIEWS) {
      await visit.click(visit.page.locator(`#tab-${view}`));
      assert.match(await visit.text(), /Before:.*After:/s, view);
    }
  });

  it("marks the phases, and compares them", async () => {
    const visit = shop();
    await visit.go({});
    await visit.click("Phase 1");
    await visit.page.getByText("Phase 2").click({ modifiers: ["Shift"] });
    await visit.reaches("window", "10s..20s");
    assert.equal((await visit.state()).baseline, "0s..10s");
  });

  it("tells the rates at a moment", async () => {
    const visit = shop();
    await visit.go({ zoom: "10s..20s", thread: "worker-2" });
    await visit.page.mouse.move(...(await visit.point("#brush", 0.25, 0.05)));
    assert.match(
      await visit.text("#tooltip"),
      /^12\.5.*CPU\s1\.00 cores.*Outside TLAB\s80\.0 MB\/s/s,
    );
  });

  it("works from the keyboard", async () => {
    const visit = shop();
    await visit.go({});
    await visit.page.locator("#brush").press("ArrowRight");
    await visit.reaches("window", "0s..2s");
    await visit.page.keyboard.press("Shift+ArrowRight");
    await visit.reaches("window", "0s..2.4s");
    await visit.page.keyboard.press("2");
    await visit.reaches("view", "flame");
    await visit.page.locator("#flame-all").press("ArrowDown");
    await visit.page.keyboard.press("r");
    await visit.reaches("root", "java.lang.Thread.run");
    await visit.page.keyboard.press("Escape");
    await visit.reaches("window", null);
  });

  it("says what is wrong with a typed window", async () => {
    const visit = shop();
    await visit.go({});
    await visit.page.getByLabel("Window", { exact: true }).fill("50s..60s");
    await visit.page.keyboard.press("Enter");
    await visit.reaches("window", "50s..60s");
    assert.match(await visit.text(), /outside the input, which lasts 20s/);
  });
}

function flameTests(shop: () => Visit): void {
  it("zooms, searches, inverts and folds the flame graph", async () => {
    const visit = shop();
    await visit.go({ view: "flame" });
    assert.match(await hover(visit, "all", 0.9, 5), /^com.acme.Shop.pay Total 5.00 s Share 20.0%/);
    await visit.page.mouse.down();
    await visit.page.mouse.up();
    await visit.drawn();
    assert.match(await hover(visit, "all", 0.1, 5), /^com.acme.Shop.pay /);
    await visit.click("Reset zoom");

    await visit.page.locator("#search").fill("JAVA.UTIL");
    await visit.reaches("search", "JAVA.UTIL");
    assert.equal(await visit.text("#matched"), "80.0% matches (20.0 s)");
    await visit.click("Fold frameworks");
    assert.match(await hover(visit, "all", 0.5, 2), /^com.acme.Shop.handle Total 25.0 s/);
    await visit.click("Invert");
    assert.match(await hover(visit, "all", 0.1, 1), /^java.util.Arrays.copyOf Total 10.0 s/);
    await visit.page.getByLabel("Colour by").selectOption("package");
    await visit.reaches("colour", "package");
    assert.match(await visit.text(".legend"), /com\.acme.*java\.util/s);
  });

  it("shows a method's callers above and its callees below", async () => {
    const visit = shop();
    await visit.go({ view: "flame" });
    assert.match(await hover(visit, "all", 0.6, 5), /^com.acme.Shop.export /);
    await visit.page.mouse.down({ button: "right" });
    await visit.page.mouse.up({ button: "right" });
    await visit.reaches("focus", "com.acme.Shop.export");
    assert.match(await hover(visit, "callers", 0.5, 3), /^com.acme.Shop.handle Total 10.0 s/);
    assert.match(await hover(visit, "callees", 0.5, 1), /^java.util.Arrays.copyOf Total 10.0 s/);
  });

  it("colours a comparison by the size of the change", async () => {
    const visit = shop();
    await visit.go({ view: "flame", baseline: "0s..10s", window: "10s..20s" });
    const saturation = (across: number, row: number) =>
      visit.page.locator("#flame-all").evaluate(
        (canvas: HTMLCanvasElement, [x, y]) => {
          const [red, , blue] =
            canvas.getContext("2d")?.getImageData(x * canvas.width, y, 1, 1).data ?? [];
          return red - blue;
        },
        [across, row * FLAME_ROW + 1],
      );
    const [unchanged, risen, added] = [
      await saturation(0.95, 5),
      await saturation(0.5, 4),
      await saturation(0.7, 5),
    ];
    assert(unchanged <= 0 && unchanged < risen && risen < added, `${[unchanged, risen, added]}`);
  });
}

function tableTests(shop: () => Visit): void {
  it("sorts hotspots, and shows back traces and a call graph", async () => {
    const visit = shop();
    await visit.go({ view: "hotspots" });
    await visit.click("Method");
    assert.equal((await visit.rows("hotspots"))[0][4], "com.acme.Shop.browse");
    await visit.click("Self");
    await visit.click(visit.page.getByRole("link", { name: "com.acme.Shop.export" }));
    const callers = commandRows("CALLED FROM", "callers", "Shop.export", SHOP, "--by=line");
    assert.deepEqual(await visit.rows("callers"), callers);
    const nodes = await visit.page.locator(".call-graph .node title").allTextContents();
    assert.deepEqual(nodes.sort(), [
      "com.acme.Shop.export",
      "com.acme.Shop.handle",
      "java.util.Arrays.copyOf",
      "org.eclipse.jetty.Server.accept",
      "org.eclipse.jetty.Server.route",
    ]);
    await visit.click(visit.page.getByRole("button", { name: "Set as root" }));
    await visit.click("Call tree");
    assert.deepEqual(
      await visit.rows("tree"),
      commandRows("TOTAL", "tree", SHOP, "--root=Shop.export"),
    );
  });

  it("leads from each finding to its evidence", async () => {
    const visit = shop();
    await visit.go({ window: "10s..20s" });
    const { findings } = JSON.parse(jvmprof("summary", `${SHOP}@10s..20s`, "--json"));
    const titles = findings.map((finding: { title: string }) => finding.title);
    assert.deepEqual(await visit.page.locator(".findings:not(.changes) b").allInnerTexts(), titles);
    await visit.click(visit.page.getByRole("link", { name: /outside/ }).first());
    assert.deepEqual((await visit.rows("hotspots"))[0].slice(0, 2), ["800 MB", "100.0%"]);
    assert.equal((await visit.state()).window, "10s..20s");
  });

  it("shows each thread's states, and drills down", async () => {
    const visit = shop();
    await visit.go({ view: "threads" });
    await visit.page.mouse.move(...(await visit.point("canvas[aria-label$=worker-2]", 0.252)));
    assert.match(await visit.text("#tooltip"), /5s\.\.5\.1s.*blocked\s100 ms/s);
    const names = (await visit.rows("drill-down")).map((row) => `${row[0]} ${row[4]}`);
    assert.deepEqual(names.slice(0, 3), [
      "15.0 s worker-1",
      "10.0 s java.jar",
      "10.0 s java.util.HashMap.get",
    ]);
    await visit.click(visit.page.getByRole("link", { name: "worker-2" }).first());
    assert.match(await visit.text(".headline"), /10\.0 s \(0\.50 cores\)/);
  });

  it("shows classes, sites, TLABs and sizes", async () => {
    const visit = shop();
    await visit.go({ view: "memory" });
    for (const by of ["class", "site"]) {
      assert.deepEqual(
        filled(await visit.rows(by)),
        commandRows("AMOUNT", "top", SHOP, "--metric=alloc", `--by=${by}`),
      );
    }
    assert.match(
      await visit.text(".bars"),
      /outside TLAB\s800 MB · 66.7%.*100 kB to 1 MB\s400 MB.*1 MB to 10 MB\s800 MB/s,
    );
  });

  it("explains a pause that is clicked", async () => {
    const visit = shop();
    await visit.go({});
    await visit.page.mouse.click(...(await visit.point('[data-lane="GC pauses"]', 13 / SECONDS)));
    await visit.reaches("view", "gc");
    assert.match(
      await visit.text("#explanation"),
      /At\s13s.*Length\s30.0 ms.*G1 Evacuation Pause/s,
    );
    const sites = commandRows("PLACEMENT", "gc", SHOP, "--explain=13s");
    assert.deepEqual(filled(await visit.rows("explain-sites")).slice(0, 2), sites.slice(0, 2));
    assert.deepEqual(filled(await visit.rows("kinds")), commandRows("KIND", "gc", SHOP));
    assert.match(await visit.text(".bars"), /20 ms to 50 ms\s7 pauses.*200 ms to 500 ms\s1 pause/s);

    await visit.click("Next pause");
    assert.match(await visit.text("#explanation"), /Length\s400 ms.*System\.gc\(\)/s);
    await visit.page.mouse.click(...(await visit.point("#pause-picker", 4 / SECONDS)));
    await visit.drawn();
    assert.match(await visit.text("#explanation"), /At\s4s/);
  });
}

function inputTests(form: Form): void {
  const withPage = async (words: string[], body: (visit: Visit) => Promise<void>) => {
    const visit = await Visit.open(browser, form, ...words);
    await body(visit).finally(() => visit.close());
  };

  it("keeps hostile names as text", () =>
    withPage([setting("HOSTILE_INPUT")], async (visit) => {
      const name = setting("HOSTILE_NAME");
      for (const view of VIEWS) {
        await visit.go({ view, focus: name, thread: name });
        const text = view === "flame" ? await hover(visit, "callees", 0.5, 0) : await visit.text();
        assert(text.includes(name), `${view}: ${text}`);
        assert.equal(await visit.page.locator("img, .failure").count(), 0, view);
      }
    }));

  it("opens as the command line selects, and shows a dump's holders", () =>
    withPage([`${SHOP}@2s+3s`, setting("DUMP"), "--metric=alloc"], async (visit) => {
      assert.deepEqual(await visit.state(), { window: "2s..5s", metric: "alloc" });
      await visit.click("Memory");
      const [first] = JSON.parse(jvmprof("heap", setting("DUMP"), "--json")).rows;
      assert.equal((await visit.rows("holders"))[0].at(-1), first.name);
    }));

  it("adds rows when the user scrolls to the end of a table", () => {
    const names = Array.from({ length: 130 }, (_, index) => `method${index}`);
    const path = join(setting("FOLDER"), "many.txt");
    writeFileSync(path, names.map((name, index) => `${name} ${names.length - index}\n`).join(""));
    return withPage([path], async (visit) => {
      const shown = async () => (await visit.rows("hotspots")).map((row) => row[4]);
      await visit.go({ view: "hotspots" });
      assert.deepEqual(await shown(), names.slice(0, 50));
      for (const count of [100, names.length]) {
        await visit.page.locator("main").evaluate((main) => main.scrollTo(0, main.scrollHeight));
        await visit.page.getByText(names[count - 1], { exact: true }).waitFor();
        assert.deepEqual(await shown(), names.slice(0, count));
      }
      assert.equal(await visit.page.getByText("Show more rows").count(), 0);
    });
  });

  it("lists requests, and follows a long tail to its cause", () =>
    withPage([setting("REQUESTS")], async (visit) => {
      const input = setting("REQUESTS");
      assert.deepEqual(
        filled(await visit.rows("requests")).map((row) => row.at(-1)),
        ["POST /pay", setting("HOSTILE_NAME")],
      );
      await visit.page.getByText("has a long tail").click();
      await visit.reaches("request", "POST /pay");
      assert.deepEqual(
        filled(await visit.rows("tail"))[0],
        commandRows("CAUSE", "requests", input, "--explain=POST /pay")[0],
      );

      await visit.go({ view: "hotspots", "slower-than": "100ms" });
      assert.deepEqual(
        filled(await visit.rows("hotspots")),
        commandRows("SELF", "top", input, "--slower-than=100ms", "--limit=0"),
      );
    }));

  it("opens on the samples that have a label", () =>
    withPage([setting("REQUESTS"), "--label=request=POST /pay"], async (visit) => {
      await visit.click("Hotspots");
      assert.deepEqual(
        filled(await visit.rows("hotspots")),
        commandRows("SELF", "top", setting("REQUESTS"), "--request=/pay", "--limit=0"),
      );
    }));

  it("parts overloads, and shows a method's source as text", () =>
    withPage([setting("OVERLOADS"), `--src=${setting("FOLDER")}/sources`], async (visit) => {
      await visit.click("Hotspots");
      await visit.click("Signatures");
      assert.deepEqual(
        filled(await visit.rows("hotspots")),
        commandRows("SELF", "top", setting("OVERLOADS"), "--signatures"),
      );
      await visit.click(visit.page.getByText("Shop.pay(int)", { exact: true }).first());
      const lines = await visit.page.locator("#source tr").allTextContents();
      assert.deepEqual(lines.slice(1), [
        "2void pay(int n) {",
        `2.00 s2.00 s3  run(); // ${setting("HOSTILE_NAME")}`,
        "4}",
      ]);
    }));

  it("shows an input without times in every view", () =>
    withPage([setting("COLLAPSED")], async (visit) => {
      assert.equal(await visit.page.locator("#timeline").isVisible(), false);
      for (const view of VIEWS) {
        await visit.go({ view });
        assert.equal(await visit.page.locator(".failure").count(), 0, view);
      }
      await visit.go({ view: "hotspots" });
      assert.deepEqual((await visit.rows("hotspots"))[0].slice(0, 2), ["30", "75.0%"]);
    }));
}

describe("the page", () => {
  before(async () => (browser = await launch()));
  after(() => browser.close());
  for (const form of FORMS) {
    describe(form, () => {
      let shop: Visit;
      before(async () => (shop = await Visit.open(browser, form, SHOP)));
      after(() => shop.close());
      timelineTests(() => shop);
      flameTests(() => shop);
      tableTests(() => shop);
      inputTests(form);
    });
  }
});
