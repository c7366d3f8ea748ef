/** The Record button of `serve --pid`, with what goes with it. */
import type { Row } from "../data/answer";
import { callServer } from "../data/server";
import { button } from "./controls";
import { element, redraw } from "./dom";
import { sentence } from "./format";

export class Recorder {
  readonly root = element("div", "group");
  private readonly duration = element("input", {
    id: "duration",
    ariaLabel: "Duration",
    value: "30s",
    size: 4,
  });
  private refusal = "";
  private shown = "";

  /** `poll` fetches the status, and has it shown. */
  constructor(private readonly poll: () => Promise<unknown>) {}

  private async post(path: string, parameters: string[][] = []): Promise<void> {
    this.refusal = await callServer(path, parameters, { method: "POST" }).then(
      () => "",
      (error: Error) => error.message,
    );
    await this.poll();
  }

  show(status: Row): void {
    const pid = status.number("pid");
    const failure = this.refusal || status.text("failure");
    const [isRecording, hasDownload] = [
      status.number("is_recording"),
      status.number("has_download"),
    ];
    const shown = JSON.stringify([failure, isRecording, hasDownload]);
    if (!pid || shown === this.shown) {
      return;
    }
    this.shown = shown;
    const record = () => void this.post("record", [["for", this.duration.value.trim()]]);
    const controls = isRecording
      ? [
          element("span", "recording", `Recording process ${pid}`),
          button("Stop", "End the recording now", () => void this.post("stop")),
        ]
      : [
          element("label", {}, `Process ${pid}, for`, this.duration),
          button("Record", "Once it has data, the new recording replaces what is shown", record),
          hasDownload === 1 &&
            element("a", { className: "button", href: "download", download: "" }, "Download"),
        ];
    redraw(
      this.root,
      failure && element("span", { className: "failure", role: "alert" }, sentence(failure)),
      ...controls,
    );
  }
}
