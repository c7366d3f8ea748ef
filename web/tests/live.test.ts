/** What only the served page does, on real JVMs. */
import assert from "node:assert/strict";
import { statSync } from "node:fs";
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
  });
});
