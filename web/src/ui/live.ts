/** The served page's watch on the server: inputs that change, and reasons why the page is stale. */
import type { Row } from "../data/answer";
import { callServer, silenceMs } from "../data/server";
import { State } from "../state";
import { activity } from "./activity";
import { element } from "./dom";
import { sentence } from "./format";
import { Recorder } from "./recorder";

const POLL_MS = 1000;
const MAX_SILENCE_MS = 5000;
const OUT_OF_DATE = "What is shown may be out of date.";

function nextPoll(): Promise<unknown> {
  return new Promise((resolve) => setTimeout(resolve, POLL_MS));
}

function say(target: HTMLElement, text: string): void {
  target.hidden = !text;
  if (target.textContent !== text) {
    target.textContent = text;
  }
}

export class Live {
  readonly recorder = new Recorder(() => this.poll());
  readonly notice = element("p", { id: "notice", role: "status", hidden: true });
  readonly pauseNotice = element("p", { id: "paused", hidden: true });
  /** The status for which the page was last drawn. */
  private drawn?: Row;
  /** The server that answers next may be another one. */
  private wasCutOff = false;
  private isRefreshing = false;
  private trouble = "";

  /**
   * `refresh` draws the inputs as they are now, and says whether it could. `isReplaced` means that
   * they are a new recording.
   */
  constructor(private readonly refresh: (isReplaced: boolean) => Promise<boolean>) {
    setInterval(() => this.showTrouble(), POLL_MS);
  }

  /** Returns once the inputs have a recording. Until then, the notice says why they have none. */
  async untilRecorded(): Promise<void> {
    for (;;) {
      const status = await this.fetchStatus();
      if (status && !status.text("waiting")) {
        this.drawn = status;
        return;
      }
      await nextPoll();
    }
  }

  async watch(): Promise<never> {
    for (;;) {
      await nextPoll();
      if (!document.hidden) {
        await this.poll();
      }
    }
  }

  private async fetchStatus(): Promise<Row | undefined> {
    try {
      const status = (await callServer("status")).record();
      this.recorder.show(status);
      this.trouble = troubleOf(status);
      return status;
    } catch (error) {
      this.wasCutOff = true;
      this.trouble = `${sentence((error as Error).message)} ${OUT_OF_DATE}`;
      return undefined;
    } finally {
      this.showTrouble();
    }
  }

  private async poll(): Promise<void> {
    const status = await this.fetchStatus();
    const differs = (key: string) => status?.number(key) !== this.drawn?.number(key);
    const isBehind = status !== undefined && (differs("generation") || this.wasCutOff);
    const reason = isBehind ? activity() : "";
    say(this.pauseNotice, reason && `New data waits while ${reason}.`);
    if (isBehind && !reason && !this.isRefreshing) {
      void this.catchUp(status, differs("recordings"));
    }
  }

  private async catchUp(status: Row, isReplaced: boolean): Promise<void> {
    this.isRefreshing = true;
    // If the server is gone, the next poll says so.
    if (await this.refresh(isReplaced).catch(() => false)) {
      this.drawn = status;
      this.wasCutOff = false;
    }
    this.isRefreshing = false;
  }

  private showTrouble(): void {
    const silence = "The server is not answering: it is busy reading, or it hangs.";
    say(this.notice, silenceMs() > MAX_SILENCE_MS ? `${silence} ${OUT_OF_DATE}` : this.trouble);
  }
}

function troubleOf(status: Row): string {
  const waiting = status.text("waiting");
  if (waiting) {
    return `Waiting for the first recording (${waiting}).`;
  }
  const stale =
    status.text("stale") || (new State().has("against") && status.text("stale_against"));
  return stale ? `The input can no longer be read (${stale}). This is what it last held.` : "";
}
