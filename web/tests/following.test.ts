/** The served page while its inputs come, grow and go. */
import assert from "node:assert/strict";
import { linkSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page, Route } from "playwright-core";
import { launch, setting, Visit } from "./browser";

/** A folder into which the prepared files can be put, each at once. */
class Folder {
  readonly path: string;

  constructor(name: string, ...files: string[]) {
    this.path = join(setting("FOLDER"), name);
    mkdirSync(this.path);
    files.forEach((file) => this.add(file));
  }

  add(file: string): void {
    linkSync(join(setting("FOLDER"), file), join(this.path, file));
  }

  remove(file: string): void {
    rmSync(join(this.path, file));
  }
}

/** Shortens the page's second between two looks at the server. */
async function hurry(page: Page): Promise<void> {
  await page.evaluate(() => {
    const wait = setTimeout;
    Object.assign(window, {
      setTimeout: (call: () => void, ms = 0) => wait(call, ms === 1000 ? 100 : ms),
    });
  });
}

function shows(page: Page, selector: string, text: string | RegExp): Promise<void> {
  return page.locator(selector).filter({ hasText: text }).first().waitFor({ timeout: 60_000 });
}

async function methods(visit: Visit): Promise<string[]> {
  return (await visit.text("[data-table=hotspots]")).match(/(piece|release)\d/g)?.sort() ?? [];
}

describe("the served page", () => {
  let browser: Browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());

  describe("of a rotation", () => {
    let folder: Folder;
    let visit: Visit;
    let page: Page;
    before(async () => {
      folder = new Folder("rotation", "piece-0");
      visit = await Visit.open(browser, "serve", folder.path);
      page = visit.page;
      await hurry(page);
      await visit.go({ view: "hotspots" });
    });
    after(() => visit.close());

    it("leaves an open picker open, and then catches up", async () => {
      await page.locator("#pick-metric").click();
      await page.locator("#pick-metric:open").waitFor();
      folder.add("piece-1");
      await shows(page, "#paused", "New data waits while you choose");
      assert.equal(await page.locator("#pick-metric:open").count(), 1);
      await page.keyboard.press("Enter");
      await shows(page, ".headline", "0s..20s");
      assert.equal(await page.locator("#pick-metric:focus").count(), 1);
    });

    it("keeps the keyboard on a row's link, and a tooltip under the pointer", async () => {
      await page.getByRole("link", { name: "com.acme.Shop.piece1" }).focus();
      await page.mouse.move(...(await visit.point("#brush", 0.5)));
      await shows(page, "#tooltip", /^10s/);
      folder.add("piece-2");
      await shows(page, ".headline", "0s..30s");
      assert.equal(await visit.text("a:focus"), "com.acme.Shop.piece1");
      await shows(page, "#tooltip", /^15s/);
    });

    it("waits while a window is typed, and follows once it is entered", async () => {
      await page.locator("#field-window").fill("10s.");
      folder.add("piece-3");
      await shows(page, "#paused", "while you type");
      await page.keyboard.type(".\n");
      await shows(page, ".headline", "10s..40s");
      folder.add("piece-4");
      await shows(page, ".headline", "10s..50s");
      const caret = () =>
        document.querySelector<HTMLInputElement>("#field-window:focus")?.selectionStart;
      assert.equal(await page.evaluate(caret), 5);
    });

    it("keeps the windows on their times when the oldest file is deleted", async () => {
      await visit.go({ view: "hotspots", baseline: "20s+10s", window: "30s..40s", zoom: "-30s.." });
      folder.remove("piece-0");
      await visit.reaches("window", "2025-06-15T15:07:10Z..2025-06-15T15:07:20Z");
      const { baseline, zoom } = await visit.state();
      assert.deepEqual([baseline, zoom], ["2025-06-15T15:07:00Z+10s", "-30s.."]);
      assert.deepEqual([...new Set(await methods(visit))], ["piece2", "piece3"]);
    });

    it("says that its input is gone, for as long as it is", async () => {
      await visit.go({ view: "hotspots" });
      [1, 2, 3, 4].forEach((index) => folder.remove(`piece-${index}`));
      await shows(page, "#notice", /can no longer be read .*rotation: the folder has no files/);
      folder.add("piece-5");
      await shows(page, "[data-table=hotspots]", "piece5");
      await page.locator("#notice").waitFor({ state: "hidden" });
    });

    it("says that the server does not answer, until it does", async () => {
      const held = await new Promise<Route>(
        (resolve) => void page.route(/status/, resolve, { times: 1 }),
      );
      await page.evaluate(() => {
        const now = performance.now.bind(performance);
        performance.now = () => now() + 5000;
      });
      await shows(page, "#notice", /not answering.*out of date/);
      await held.continue();
      await page.locator("#notice").waitFor({ state: "hidden" });
    });
  });

  describe("of a fleet", () => {
    it("waits for an empty folder's first recording, and lists later versions", async (test) => {
      const folder = new Folder("empty");
      const opening = Visit.open(browser, "serve", folder.path, "--service=shop", "--service=mail");
      test.after(async () => (await opening).close());
      const pages = () => browser.contexts().flatMap((context) => context.pages());
      while (pages().length === 0) {
        await Promise.race([sleep(20), opening]);
      }
      const [page] = pages();
      await shows(page, "#notice", "Waiting for the first recording");
      await hurry(page);
      folder.add("release-0");
      const visit = await opening;
      await visit.click("Hotspots");
      folder.add("release-2");
      await shows(page, "[data-table=hotspots]", "release2");
      assert.deepEqual([...new Set(await methods(visit))], ["release0", "release2"]);
      assert.equal(await page.locator("#pick-service").inputValue(), "shop, mail");
      assert.deepEqual(await page.locator("#pick-version option").allInnerTexts(), [
        "all",
        "7",
        "1.3",
      ]);
    });

    it("opens on the service that has the version, and leaves History's time for another", async (test) => {
      const folder = new Folder("fleet", "release-0", "release-1", "release-2");
      const visit = await Visit.open(browser, "serve", folder.path, "--version=1.4");
      test.after(() => visit.close());
      await visit.click("Hotspots");
      assert.match(await visit.text(), /release1/);
      await visit.click("History");
      await visit.page.mouse.click(...(await visit.point("#history-picker", 0.5)));
      await visit.reaches("view", "flame");
      await visit.click("Hotspots");
      await visit.choose("against", "version=1.3");
      assert.match(
        await visit.text(".headline"),
        /Before:.* from 600 samples.*After:.* from 200 samples/s,
      );
      await visit.choose("version", "1.3");
      assert.match(await visit.text(), /0s\.\.60s.*release0/s);

      await visit.go({ view: "hotspots", version: "1.3", root: "release0", focus: "release0" });
      await visit.choose("version", "1.4");
      assert.deepEqual(await visit.state(), { view: "hotspots", version: "1.4" });
      assert.match(await visit.text(), /“root release0” was removed\. No method.*release1/s);
      await visit.choose("span", "10m");
      await visit.choose("against", "earlier=7d");
      assert.match(await visit.text(), /The comparison was removed.*release1/s);
    });
  });
});
