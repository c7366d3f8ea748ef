/** Opens either form of the page in Chromium, and drives it as a user does. */
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";

export const FORMS = ["report", "serve"] as const;
export type Form = (typeof FORMS)[number];

const PATIENCE_MS = 60_000;
let reportCount = 0;

/** The Python side of the tests makes the inputs, and names them in variables. */
export function setting(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set; run this through tests/e2e or bench/run`);
  return value;
}

export function jvmprof(...words: string[]): string {
  return execFileSync(setting("JVMPROF"), words, { encoding: "utf8", stdio: "pipe" });
}

export function launch(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM ??
    execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

async function publish(
  form: Form,
  words: string[],
): Promise<{ address: string; stop(): Promise<unknown> }> {
  if (form === "report") {
    const path = join(setting("FOLDER"), `report-${++reportCount}.html`);
    jvmprof("report", ...words, "-o", path);
    return { address: pathToFileURL(path).href, stop: async () => undefined };
  }
  const env = { ...process.env, XDG_CACHE_HOME: setting("FOLDER") };
  const server = spawn(setting("JVMPROF"), ["serve", ...words], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exit = once(server, "exit");
  const [line] = await Promise.race([once(server.stdout, "data"), exit]);
  assert.match(String(line), /^http:/);
  const stop = async () => {
    server.kill("SIGINT");
    assert.deepEqual(await exit, [0, null]);
  };
  return { address: String(line).trim(), stop };
}

export class Visit {
  /** Script errors, refusals by the content policy, dialogs, and requests that leave the page. */
  private readonly faults: string[] = [];

  private constructor(
    readonly page: Page,
    private readonly address: string,
    private readonly stop: () => Promise<unknown>,
  ) {
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.faults.push(String(error.stack)));
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    page.on("dialog", (dialog) => this.faults.push(dialog.message()));
    page.on(
      "request",
      (request) => request.url().startsWith(address) || this.faults.push(request.url()),
    );
  }

  static async open(browser: Browser, form: Form, ...words: string[]): Promise<Visit> {
    const { address, stop } = await publish(form, words);
    const visit = new Visit(
      await browser.newPage({ viewport: { width: 1366, height: 768 }, hasTouch: true }),
      address,
      stop,
    );
    await visit.page.goto(address);
    await visit.drawn();
    return visit;
  }

  async close(): Promise<void> {
    await this.page.close();
    await this.stop();
    assert.deepEqual(this.faults, []);
  }

  /** A link or Back changes the address some time before the page hears of it. */
  async drawn(): Promise<void> {
    await this.page.waitForFunction(
      () =>
        document.querySelector<HTMLElement>("main[aria-busy=false]")?.dataset.address ===
        location.hash,
    );
  }

  /** Goes to exactly this state. */
  async go(state: Record<string, string>): Promise<void> {
    await this.page.evaluate(
      (fragment) => {
        history.pushState(null, "", fragment);
        dispatchEvent(new HashChangeEvent("hashchange"));
      },
      `#${new URLSearchParams(state)}`,
    );
    await this.drawn();
  }

  state(): Promise<Record<string, string>> {
    return this.page.evaluate(() =>
      Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
    );
  }

  /** Waits until the state has the key's value, and is drawn. */
  async reaches(key: string, value: string | null): Promise<void> {
    await this.page.waitForFunction(
      ([name, wanted]) => new URLSearchParams(location.hash.slice(1)).get(name) === wanted,
      [key, value],
    );
    await this.drawn();
  }

  async click(target: Locator | string): Promise<void> {
    const locator =
      typeof target === "string" ? this.page.getByText(target, { exact: true }).first() : target;
    await locator.click();
    // A link's hashchange comes in a task of its own.
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    await this.drawn();
  }

  /** The point at these fractions of an element's width and height. */
  async point(selector: string, across: number, down = 0.5): Promise<[number, number]> {
    const box = await this.page.locator(selector).boundingBox();
    assert(box, `${selector} is not shown`);
    return [box.x + across * box.width, box.y + down * box.height];
  }

  /** Whether the element's middle is on the screen, with nothing over it. */
  isSeen(selector: string): Promise<boolean> {
    return this.page
      .locator(selector)
      .first()
      .evaluate((target) => {
        const { x, y, width, height } = target.getBoundingClientRect();
        return target.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      });
  }

  /** Runs `body` on a screen of this size. */
  async at(width: number, height: number, body: () => Promise<void>): Promise<void> {
    const size = this.page.viewportSize() ?? { width, height };
    await this.page.setViewportSize({ width, height });
    await body().finally(() => this.page.setViewportSize(size));
  }

  /** The figures that are not under their headings, and the labels of axes that overlap or are cut. */
  misplaced(): Promise<string[]> {
    return this.page.evaluate(() => {
      const right = (each?: Element | null) => each?.getBoundingClientRect().right ?? NaN;
      const figures = [
        ...document.querySelectorAll<HTMLTableCellElement>(".rows td.number"),
      ].filter(
        (cell) => right(cell) !== right(cell.closest("table")?.rows[0].cells[cell.cellIndex]),
      );
      const labels = [...document.querySelectorAll(".axis span")].filter(
        (label) =>
          right(label) >
          (label.nextElementSibling?.getBoundingClientRect().left ??
            right(label.parentElement) + 1),
      );
      return [...figures, ...labels].map((each) => each.textContent ?? "");
    });
  }

  /** Chooses a value in a picker. */
  async choose(key: string, value: string): Promise<void> {
    await this.page.locator(`#pick-${key}`).selectOption(value);
    await this.drawn();
  }

  /** Drags over the timeline between two fractions of its width. */
  async drag(from: number, to: number): Promise<void> {
    const { mouse } = this.page;
    await mouse.move(...(await this.point("#brush", from)));
    await mouse.down();
    await mouse.move(...(await this.point("#brush", to)), { steps: 2 });
    await mouse.up();
    await this.drawn();
  }

  async text(selector = "main"): Promise<string> {
    return (await this.page.locator(selector).allInnerTexts()).join("\n");
  }

  /** The cells of a table, without the actions that hovering shows. */
  rows(id: string): Promise<string[][]> {
    return this.page
      .locator(`[data-table="${id}"] tbody tr`)
      .evaluateAll((rows) =>
        rows.map((row) =>
          [...row.children].map((cell) => (cell.querySelector(".label") ?? cell).textContent ?? ""),
        ),
      );
  }
}

/** The first table of a command's Markdown that has this column, without empty cells. */
export function commandRows(column: string, ...words: string[]): string[][] {
  const blocks = jvmprof(...words, "--markdown").split("\n\n");
  const table = blocks.find(
    (block) => block.startsWith("|") && block.split("\n")[0].includes(column),
  );
  assert(table, `no table has ${column}`);
  const cells = (line: string) =>
    line.split("|").map((cell) => cell.replace(/[\\`]|&ensp;/g, "").trim());
  return filled(table.trim().split("\n").slice(2).map(cells));
}

export function filled(rows: string[][]): string[][] {
  return rows.map((row) => row.filter((cell) => !["", "-", "–"].includes(cell)));
}
