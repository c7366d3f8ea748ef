import { engineSource, isReport } from "./data/engine";
import { Fleet, NO_WINDOWS } from "./data/fleet";
import { pinnedTimes } from "./data/pinning";
import { Refusals } from "./data/refusals";
import { callServer, serverSource } from "./data/server";
import { type About, aboutOf, openingOf, type Source } from "./data/source";
import { Scene } from "./scene";
import { amend, canGoBack, markFirstStep, State } from "./state";
import { Timeline } from "./timeline/timeline";
import { activity, untilIdle } from "./ui/activity";
import { button, empty } from "./ui/controls";
import { type Child, element, redraw } from "./ui/dom";
import { dateText, format, sentence } from "./ui/format";
import { fleetBar, partSides } from "./ui/fleet_bar";
import { Header } from "./ui/header";
import { helpButton, listenForKeys } from "./ui/keys";
import { Live } from "./ui/live";
import { noteList } from "./ui/result";
import { keepPlace } from "./ui/scroll";
import { applyTheme, systemIsDark, themeButton } from "./ui/theme";
import { listenForTaps, renewTooltip } from "./ui/tooltip";
import { hotspots, tree } from "./views/calls";
import { flame } from "./views/flame";
import { gc } from "./views/gc";
import { historyView } from "./views/history";
import { memory } from "./views/memory";
import { overview } from "./views/overview";
import { requests } from "./views/requests";
import { threads } from "./views/threads";
import type { View } from "./views/view";

const VIEWS = [overview, flame, hotspots, tree, threads, memory, gc, requests];

function failureView(error: unknown): HTMLElement {
  const message = error instanceof Error ? error.message : String(error);
  return element(
    "div",
    { className: "failure", role: "alert" },
    empty(sentence(message)),
    canGoBack()
      ? button("Go back", "", () => history.back())
      : element("a", { className: "button", href: "#view=overview" }, "Clear the selection"),
  );
}

class Page {
  private readonly timeline = new Timeline();
  private readonly header = new Header(() => this.views);
  private readonly title = element("span", { id: "title" });
  private readonly main = element("main");
  private readonly fleetBar = element("div", { id: "fleet", className: "toolbar" });
  private readonly views = [...VIEWS];
  private fleet?: Fleet;
  /** With the words of the selection that it is about. */
  private known?: { about: About; select: string };
  private asking = new AbortController();
  private lifetime = new AbortController();
  private shownState?: State;
  private scene?: Scene;
  /** What was taken out of a state so that it could be drawn, with the text of what was left. */
  private removed?: { notes: string[]; from: string };

  constructor(private readonly source: Source) {}

  async start(): Promise<void> {
    const live =
      this.source === serverSource ? new Live((isNew) => this.refresh(isNew)) : undefined;
    redraw(document.body, live?.notice);
    await live?.untilRecorded();
    const services = live && (await callServer("services"));
    if (services?.tables.length) {
      this.fleet = new Fleet(services);
      this.views.push(historyView(this.fleet));
    }
    if (!location.hash) {
      amend(openingOf(services?.tables.length ? services : await this.source.fixed("about")));
    }
    const top = element(
      "header",
      {},
      element("h1", {}, "jvmprof"),
      this.title,
      this.timeline.bar,
      live?.recorder.root,
      themeButton(),
      helpButton(),
    );
    redraw(
      document.body,
      top,
      this.fleetBar,
      this.timeline.root,
      this.header.root,
      this.main,
      live?.notice,
      live?.pauseNotice,
    );
    listenForKeys(() => this.views, this.header.search);
    listenForTaps();
    addEventListener("hashchange", () => void this.draw());
    systemIsDark.onchange = () => void this.draw();
    void live?.watch();
    await this.draw();
  }

  /** Draws the inputs as they are now. False if that would take something from under the user. */
  private async refresh(isNewRecording: boolean): Promise<boolean> {
    const { asking, known } = this;
    const state = new State();
    const selection = this.fleet?.selection(state);
    const select = JSON.stringify(selection?.select ?? []);
    // If either fails, the drawing says why.
    const [services, about] = await Promise.all([
      this.fleet && callServer("services").catch(() => undefined),
      this.source.fixed("about", selection).then(aboutOf, () => undefined),
    ]);
    const isKnown = about && known?.select === select;
    const times = isNewRecording
      ? NO_WINDOWS
      : isKnown && (await pinnedTimes(state, known.about, about));
    if (this.asking !== asking || this.main.ariaBusy === "true" || activity()) {
      return false;
    }
    this.fleet?.update(services);
    this.known = about && { about, select };
    if (!times || !amend(times)) {
      await this.draw(true);
    }
    return true;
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

  /** After a step to other recordings, removes what they lack. True if that amends the state. */
  private async removeRefused(state: State, signal: AbortSignal): Promise<boolean> {
    const refusals = new Refusals(this.source, this.fleet);
    if (!this.shownState || !refusals.mayDiffer(this.shownState, state)) {
      return false;
    }
    const { changes, notes } = await refusals.find(state, signal);
    if (signal.aborted || notes.length === 0) {
      return false;
    }
    this.removed = { notes, from: new State(state.link(changes)).text };
    return amend(changes);
  }

  /** A refresh is a drawing that the user did not ask for, and that gives way to them. */
  private async draw(isRefresh = false): Promise<void> {
    if (this.fleet && amend(partSides(this.fleet, new State()))) {
      return; // The amended state has been given its own drawing.
    }
    this.asking.abort();
    const { signal } = (this.asking = new AbortController());
    const lifetime = new AbortController();
    const address = location.hash;
    const state = new State(address);
    const view = this.views.find(({ name }) => name === state.get("view")) ?? overview;
    applyTheme(state);
    this.main.ariaBusy = String(!isRefresh);
    if ((await this.removeRefused(state, signal)) || signal.aborted) {
      return;
    }
    const content = await this.render(view, state, signal, lifetime.signal).catch(
      (error): Child[] => [failureView(error)],
    );
    if (isRefresh) {
      await untilIdle(signal);
    }
    if (signal.aborted) {
      lifetime.abort();
      return;
    }
    this.lifetime.abort();
    this.lifetime = lifetime;
    const scrollBack = keepPlace(this.main, this.shownState, state);
    this.shownState = state;
    redraw(this.main, ...content);
    // Canvases get their size, and are drawn, in the next frame.
    requestAnimationFrame(() =>
      setTimeout(() => {
        scrollBack();
        renewTooltip();
        this.main.ariaBusy = String(signal.aborted);
        this.main.dataset.address = address;
      }),
    );
  }

  private async render(
    view: View,
    state: State,
    signal: AbortSignal,
    lifetime: AbortSignal,
  ): Promise<Child[]> {
    if (this.fleet) {
      redraw(this.fleetBar, ...fleetBar(this.fleet, state));
    }
    const selection = this.fleet?.selection(state);
    const select = JSON.stringify(selection?.select ?? []);
    const about =
      this.known?.select === select
        ? this.known.about
        : aboutOf(await this.source.fixed("about", selection));
    signal.throwIfAborted();
    this.known = { about, select };
    const scene = new Scene(this.source, about, state, signal, view, selection);
    scene.follow(this.scene);
    this.scene = scene;
    this.showTitle(about);
    this.header.show(scene, view);
    const [, content] = await Promise.all([
      this.timeline.show(scene),
      about.dump && !about.input && !view.showsDump
        ? [empty("The input is a heap dump alone, which has no samples and no pauses. See Memory.")]
        : view.render(scene, lifetime),
    ]);
    const removed = this.removed?.from === state.text ? this.removed.notes : [];
    return [noteList([...removed, ...about.notes]), ...content];
  }
}

addEventListener("DOMContentLoaded", async () => {
  markFirstStep();
  applyTheme(new State());
  try {
    await new Page(isReport() ? await engineSource() : serverSource).start();
  } catch (error) {
    redraw(document.body, failureView(error));
  }
});
