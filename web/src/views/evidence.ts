/** Turns the command that a finding suggests into the place on the page that shows the same. */
import type { Changes } from "../state";

const VIEW_OF_COMMAND: Record<string, string> = {
  gc: "gc",
  threads: "threads",
  top: "hotspots",
  diff: "hotspots",
};

function shellWords(command: string): string[] {
  const words = command.match(/(?:'[^']*'|\\.|[^\s'\\])+/gs) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|\\(.)/gs, "$1$2"));
}

/** `input` is the inputs as the command spells them. */
export function evidenceFor(command: string, input: string): Changes {
  const [, name = "", ...rest] = shellWords(
    input ? command.replaceAll(` ${input}`, " INPUT") : command,
  );
  const windows = rest
    .filter((word) => word.startsWith("INPUT"))
    .map((word) => word.slice("INPUT@".length));
  const value = (flag: string) =>
    rest.includes(`--${flag}`) ? (rest[rest.indexOf(`--${flag}`) + 1] ?? null) : null;
  const changes: Changes = {
    view: rest.includes("--growing") ? "memory" : (VIEW_OF_COMMAND[name] ?? "overview"),
    window: windows.at(-1) ?? null,
    baseline: name === "diff" ? (windows[0] ?? null) : null,
    metric: value("metric") ?? (value("tlab") && "alloc"),
    by: name === "diff" ? "own" : value("by"),
    pause: name === "gc" ? value("explain") : null,
    ...(name === "requests" && { request: value("explain") }),
    tlab: value("tlab"),
    focus: null,
  };
  return value("thread") ? { ...changes, thread: value("thread") } : changes;
}
