import { engineSource, isReport } from "./data/engine";
import { serverSource } from "./data/server";
import { type About, aboutOf, type Source } from "./data/source";
import { Scene } from "./scene";
import { navigate, State } from "./state";
import { Timeline } from "./timeline/timeline";
import { button, empty } from "./ui/controls";
import { type Child, element, redraw } from "./ui/dom";
import { dateText, format, sentence } from "./ui/format";
import { Header } from "./ui/header";
import { helpButton, listenForKeys } from "./ui/keys";
import { Live } from "./ui/live";
import { applyTheme, systemIsDark, themeButton } from "./ui/theme";
import { hideTooltip } from "./ui/tooltip";
import { hotspots, tree } from "./views/calls";
import { flame } from "./views/flame";
import { gc } from "./views/gc";
import { memory } from "./views/memory";
import { overview } from "./views/overview";
import { threads } from "./views/threads";
import type { View } from "./views/view";

const VIEWS = [overview, flame, hotspots, tree, threads, memory, gc];

function failureView(error: unknown): HTMLElement {
  const message = error instanceof Error ? error.message : String(error);
  return element(
    "div",
    { className: "failure", role: "alert" },
    empty(sentence(message)),
    button("Go back", "", () => history.back()),
  );
}

class Page {
  private readonly timeline = new Timeline();
  private readonly header = new Header(() => VIEWS);
  private readonly title = element("span", { id: "title" });
  private readonly main = element("main");
  private about?: About;
  private asking = new AbortController();
  private lifetime = new AbortController();
  private shownView?: View;

  constructor(private readonly source: Source) {}

  async start(): Promise<void> {
    const live = this.source === serverSource ? new Live(() => this.refresh()) : undefined;
    await live?.poll();
    this.about = aboutOf(await this.source.fixed("about", new State()));
    if (!location.hash) {
      const opening = new State(new URLSearchParams(this.about.opening).toString());
      navigate(
        Object.fromEntries(this.about.opening.map(([key]) => [key, opening.all(key)])),
        true,
      );
    }
    const top = element(
      "header",
      {},
      element("h1", {}, "jvmprof"),
      this.title,
      this.timeline.bar,
      live?.root,
      themeButton(),
      helpButton(),
    );
    redraw(document.body, top, this.timeline.root, this.header.root, this.main);
    listenForKeys(() => VIEWS, this.header.search);
    addEventListener("hashchange", () => void this.draw());
    systemIsDark.onchange = () => void this.draw();
    void live?.watch();
    await this.draw();
  }

  /** Draws the inputs as they are now, unless that would take something from under the user. */
  private refresh(): boolean {
    const isInUse =
      this.main.ariaBusy === "true" ||
      document.querySelector(":active, .window-field:focus") !== null;
    if (!isInUse) {
      this.about = undefined;
      void this.draw();
    }
    return !isInUse;
  }

  private showTitle({ input, dump, length, epoch }: About): void {
    const name = input || dump;
    document.title = name ? `${name} · jvmprof` : "jvmprof";
    const facts = [length > 0 && format(length, { unit: "ns" }), dateText(epoch)].filter(Boolean);
    redraw(
      this.title,
      element("b", { title: name }, name),
      element("span", "hint", facts.join(" from ")),
    );
  }

  private async draw(): Promise<void> {
    this.asking.abort();
    const { signal } = (this.asking = new AbortController());
    const lifetime = new AbortController();
    const state = new State();
    const view = VIEWS.find(({ name }) => name === state.get("view")) ?? overview;
    applyTheme(state);
    this.main.ariaBusy = "true";
    const content = await this.render(view, state, signal, lifetime.signal).catch(
      (error): Child[] => [failureView(error)],
    );
    if (signal.aborted) {
      lifetime.abort();
      return;
    }
    this.lifetime.abort();
    this.lifetime = lifetime;
    const scrolled = view === this.shownView ? this.main.scrollTop : 0;
    this.shownView = view;
    hideTooltip();
    redraw(this.main, ...content);
    // Canvases get their size, and are drawn, in the next frame.
    requestAnimationFrame(() =>
      setTimeout(() => {
        this.main.scrollTop = scrolled;
        this.main.ariaBusy = String(signal.aborted);
      }),
    );
  }

  private async render(
    view: View,
    state: State,
    signal: AbortSignal,
    lifetime: AbortSignal,
  ): Promise<Child[]> {
    const about = this.about ?? aboutOf(await this.source.fixed("about", state));
    signal.throwIfAborted();
    this.about = about;
    const scene = new Scene(this.source, about, state, signal, view.metrics);
    this.showTitle(about);
    this.header.show(scene, view);
    const [, content] = await Promise.all([
      this.timeline.show(scene),
      view.render(scene, lifetime),
    ]);
    return content;
  }
}

addEventListener("DOMContentLoaded", async () => {
  applyTheme(new State());
  try {
    await new Page(isReport() ? await engineSource() : serverSource).start();
  } catch (error) {
    redraw(document.body, failureView(error));
  }
});
