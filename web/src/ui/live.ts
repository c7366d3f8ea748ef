/** The served page's watch on the server: growing inputs, and the Record button. */
import type { Row } from "../data/answer";
import { NO_WINDOWS } from "../data/fleet";
import { callServer } from "../data/server";
import { navigate } from "../state";
import { button } from "./controls";
import { element, redraw } from "./dom";
import { sentence } from "./format";

const POLL_MS = 1000;

export class Live {
  readonly root = element("div", "group");
  private readonly duration = element("input", {
    id: "duration",
    ariaLabel: "Duration",
    value: "30s",
    size: 4,
  });
  private generation = NaN;
  private refusal = "";
  private shown = "";

  /** `refresh` says whether it could redraw; it does not while the user is dragging or choosing. */
  constructor(private readonly refresh: () => boolean) {}

  async watch(): Promise<never> {
    for (;;) {
      if (!document.hidden) {
        await this.poll();
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  async poll(): Promise<void> {
    try {
      const status = (await callServer("status")).record();
      const generation = status.number("generation");
      if (isNaN(this.generation) || (generation !== this.generation && this.refresh())) {
        this.generation = generation;
      }
      this.show(status);
    } catch (error) {
      this.shown = "";
      redraw(this.root, element("span", "failure", sentence((error as Error).message)));
    }
  }

  private async post(path: string, parameters: string[][] = []): Promise<void> {
    this.refusal = await callServer(path, parameters, { method: "POST" }).then(
      () => "",
      (error: Error) => error.message,
    );
    await this.poll();
  }

  private record(): void {
    navigate(NO_WINDOWS);
    void this.post("record", [["for", this.duration.value.trim()]]);
  }

  private show(status: Row): void {
    const pid = status.number("pid");
    const failure = this.refusal || status.text("failure");
    const [isRecording, hasDownload] = [
      status.number("is_recording"),
      status.number("has_download"),
    ];
    const shown = JSON.stringify([failure, isRecording, hasDownload]);
    if (shown === this.shown) {
      return;
    }
    this.shown = shown;
    const controls = isRecording
      ? [
          element("span", "recording", `Recording process ${pid}`),
          button("Stop", "End the recording now", () => void this.post("stop")),
        ]
      : [
          element("label", {}, `Process ${pid}, for`, this.duration),
          button("Record", "The new recording replaces what is shown", () => this.record()),
          hasDownload === 1 &&
            element("a", { className: "button", href: "download", download: "" }, "Download"),
        ];
    redraw(
      this.root,
      failure && element("span", { className: "failure", role: "alert" }, sentence(failure)),
      ...(pid ? controls : []),
    );
  }
}
