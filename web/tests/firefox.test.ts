/** Opens a report in Firefox. Playwright drives only its own build of it, so Puppeteer does. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, type Page } from "puppeteer-core";
import { commandRows, filled, jvmprof, setting } from "./browser";

const PATIENCE_MS = 120_000;

async function show(page: Page, view: string): Promise<void> {
  await page.click(`#tab-${view}`);
  await page.waitForSelector(`body:has(#tab-${view}[aria-current]) main[aria-busy=false]`);
}

/** Whether each canvas of the timeline and the view has anything on it. */
function paintedCanvases(page: Page): Promise<boolean[]> {
  return page.$$eval("canvas", (canvases) =>
    canvases.map((canvas) => {
      const image = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height);
      return image?.data.some((byte) => byte > 0) ?? false;
    }),
  );
}

it("draws every view in Firefox, with the command line's figures", async (test) => {
  const report = join(setting("FOLDER"), "report.html");
  jvmprof("report", setting("TAILS"), "-o", report);
  const browser = await launch({
    browser: "firefox",
    executablePath:
      process.env.FIREFOX ??
      execFileSync("sh", ["-c", "command -v firefox-esr"], { encoding: "utf8" }).trim(),
    // Firefox's own services must reach no one.
    extraPrefsFirefox: { "network.dns.disabled": true, "network.proxy.type": 0 },
    defaultViewport: { width: 1366, height: 768 },
    timeout: PATIENCE_MS,
  });
  test.after(() => browser.close());
  const page = await browser.newPage();
  const faults: string[] = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.goto(pathToFileURL(report).href);
  await page.waitForSelector("main[aria-busy=false]");

  const views = await page.$$eval("nav a", (tabs) => tabs.map(({ id }) => id.replace("tab-", "")));
  assert(views.includes("flame") && views.includes("requests"), String(views));
  for (const view of views) {
    await show(page, view);
    assert.equal(await page.$("main .failure"), null, view);
    assert(await page.$("main :is(tbody tr, canvas)"), `${view} shows no data`);
    assert(!(await paintedCanvases(page)).includes(false), `${view} has an empty canvas`);
  }

  await show(page, "requests");
  const rows = await page.$$eval("[data-table=endpoints] tbody tr", (all) =>
    all.map((row) =>
      [...row.children].map((cell) => (cell.querySelector(".label") ?? cell).textContent ?? ""),
    ),
  );
  assert.deepEqual(filled(rows), commandRows("P99", "requests", setting("TAILS")));
  assert.deepEqual(faults, []);
});
