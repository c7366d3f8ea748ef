/** What only the served page does. */
import assert from "node:assert/strict";
import { linkSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser } from "playwright-core";
import { commandRows, filled, jvmprof, launch, setting, Visit } from "./browser";

describe("the served page", () => {
  let browser: Browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());

  it("follows a recording that grows", async (test) => {
    while (statSync(setting("GROWING")).size === 0) {
      await sleep(100);
    }
    const visit = await Visit.open(browser, "serve", setting("GROWING"));
    test.after(() => visit.close());
    await visit.go({ view: "hotspots" });
    const first = await visit.text(".headline");
    await visit.page.locator(".headline").filter({ hasNotText: first }).waitFor();
    const end = (text: string) => parseFloat(text.split("..")[1]);
    assert(end(await visit.text(".headline")) > end(first));
  });

  it("browses a folder by service, version and time", async (test) => {
    const folder = setting("FLEET");
    const visit = await Visit.open(browser, "serve", folder);
    test.after(() => visit.close());
    const rows = async () => filled(await visit.rows("hotspots"));
    await visit.go({ view: "hotspots" });
    assert.deepEqual(
      await rows(),
      commandRows("SELF", "top", `${folder}@service=shop`, "--limit=0"),
    );
    await visit.choose("version", "1.1");
    await visit.choose("against", "version=1.0");
    const sides = [`${folder}@version=1.0`, `${folder}@version=1.1`];
    assert.deepEqual(
      await rows(),
      commandRows("CHANGE", "diff", ...sides, "--by=method", "--limit=0"),
    );
    await visit.choose("span", "10m");
    await visit.choose("against", "earlier=10m");
    await visit.click(visit.page.getByRole("link", { name: "java.util.Arrays.copyOf" }));
    assert.equal((await visit.rows("callers"))[0][2], "+100 ms/s");
    await visit.click("Threads");
    assert.match(await visit.text(), /Before:.*After:/s);

    await visit.go({ view: "history" });
    assert.deepEqual(await visit.page.locator(".version").allInnerTexts(), ["1.0", "1.1"]);
    await visit.page.mouse.move(...(await visit.point("#history-picker", 0.8)));
    assert.match(await visit.text("#tooltip"), /Arrays\.copyOf\s100 ms\/s/);
    await visit.page.mouse.click(...(await visit.point("#history-picker", 0.8)));
    await visit.reaches("view", "flame");
    assert.match(await visit.text(".headline"), /0\.20 cores/);
    await visit.go({ view: "hotspots" });
    await visit.choose("service", "mail");
    assert.equal((await rows())[0][4], "com.acme.Shop.pay");
  });

  it("matches the code of two builds, and marks what was edited", async (test) => {
    const visit = await Visit.open(browser, "serve", setting("BUILDS"));
    test.after(() => visit.close());
    const sides = { version: "2", against: "version=1", metric: "alloc" };
    await visit.go({ view: "hotspots", by: "site", ...sides });
    const rows = filled(await visit.rows("hotspots"));
    const [first] = rows;
    assert.deepEqual([first[2], first[5], first[6]], ["+40.0 MB/s", "edited", "a.A.small:11"]);
    assert.equal(rows.filter((row) => row.some((cell) => cell.startsWith("a.A.big"))).length, 1);
  });

  it("compares with an earlier time, however the selected time is given", async (test) => {
    const folder = setting("FLEET");
    const { rows } = JSON.parse(jvmprof("ls", folder, "--version=1.1", "--json"));
    const visit = await Visit.open(browser, "serve", folder);
    test.after(() => visit.close());
    await visit.go({ view: "hotspots", since: rows[0].first, span: "5m", against: "earlier=5m" });
    const [first] = filled(await visit.rows("hotspots"));
    assert.deepEqual([first[2], first[5]], ["+100 ms/s", "java.util.Arrays.copyOf"]);
    await visit.go({ view: "hotspots", until: "now", span: "9000d", against: "earlier=10m" });
    assert.match(await visit.text(".headline"), /Before:.*After:/s);
  });

  for (const [selection, suffix] of [
    ["the page's", ""],
    ["an operand's", "@service=shop"],
  ]) {
    it(`follows a new file into ${selection} selection from a folder`, async (test) => {
      const folder = join(setting("FOLDER"), `filling-${suffix.length}`);
      const add = (name: string) => linkSync(join(setting("FLEET"), name), join(folder, name));
      mkdirSync(folder);
      add("1.pb.gz");
      const visit = await Visit.open(browser, "serve", folder + suffix);
      test.after(() => visit.close());
      await visit.go({ view: "hotspots" });
      assert.match(await visit.text(".headline"), /0\.10 cores/);
      add("2.pb.gz");
      await visit.page.locator(".headline").filter({ hasText: "0.15 cores" }).waitFor();
    });
  }

  it("records a JVM, and hands over the file", async (test) => {
    const visit = await Visit.open(browser, "serve", "--pid", setting("PID"));
    test.after(() => visit.close());
    assert.match(await visit.text(), /Nothing is recorded yet/);
    const record = async (duration: string) => {
      await visit.page.getByLabel("Duration").fill(duration);
      await visit.page.getByRole("button", { name: "Record" }).click();
    };
    await record("soon");
    assert.match(await visit.page.getByRole("alert").innerText(), /duration must be above 0/);

    await visit.go({ view: "hotspots", metric: "wall" });
    await record("2s");
    const download = visit.page.waitForEvent("download");
    await visit.page.getByRole("link", { name: "Download" }).click();
    const path = join(setting("FOLDER"), (await download).suggestedFilename());
    await (await download).saveAs(path);
    const [headline] = jvmprof("top", path, "--metric=wall").split(",");
    await visit.page.locator(".headline").filter({ hasText: headline }).waitFor();
    const rows = filled(await visit.rows("hotspots"));
    assert.deepEqual(rows[0], commandRows("SELF", "top", path, "--metric=wall")[0]);
    assert(rows.flat().includes("testapps.Steady.compute"));

    // A recording that cannot begin leaves the last one, and the window on it.
    await visit.go({ view: "hotspots", metric: "wall", window: "0s..1s" });
    const shown = await visit.text(".headline");
    process.kill(Number(setting("PID")), "SIGKILL");
    await record("2s");
    await visit.page.getByRole("alert").waitFor();
    const again = visit.page.waitForEvent("download");
    await visit.page.getByRole("link", { name: "Download" }).click();
    assert.deepEqual(readFileSync(await (await again).path()), readFileSync(path));
    assert.equal(await visit.text(".headline"), shown);
  });
});
