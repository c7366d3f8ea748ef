/** Turns the command that a finding suggests into the place on the page that shows the same. */
import type { Row } from "../data/answer";
import type { Changes, State } from "../state";
import { exactName, shellWords } from "../names";

const VIEW_OF_COMMAND: Record<string, string> = {
  gc: "gc",
  threads: "threads",
  top: "hotspots",
  diff: "hotspots",
  callers: "hotspots",
  requests: "requests",
  memory: "memory",
  record: "memory",
};

/** The metric that a command takes where it names none. */
function impliedMetric(words: string[]): string | null {
  if (words.includes("--tlab")) {
    return "alloc";
  }
  return words.includes("--state") || words.includes("--cause") ? "wall" : null;
}

/** The id of the part of the view that holds the evidence. */
function placeOf(finding: Row, name: string, words: string[]): string | null {
  if (words.includes("--growing")) {
    return words.includes("native") ? "native-growth" : "growth";
  }
  if (finding.text("kind") === "long_safepoint") {
    return "operations";
  }
  if (name === "gc") {
    return words.includes("--explain") ? "explanation" : null;
  }
  return (
    {
      top: "hotspots",
      diff: "hotspots",
      callers: "method",
      requests: "tail",
      threads: "states-rows",
    }[name] ?? null
  );
}

/** `input` is the inputs as the command spells them. */
export function evidenceFor(finding: Row, input: string, state: State): Changes {
  const command = finding.text("command");
  const [, name = "", ...rest] = shellWords(
    input ? command.replaceAll(` ${input}`, " INPUT") : command,
  );
  const windows = rest
    .filter((word) => word.startsWith("INPUT"))
    .map((word) => word.slice("INPUT@".length));
  const value = (flag: string) =>
    rest.includes(`--${flag}`) ? (rest[rest.indexOf(`--${flag}`) + 1] ?? null) : null;
  const named = (key: string, flag: string) => {
    const text = value(flag);
    return text && { [key]: exactName(state, text) };
  };
  return {
    view: rest.includes("--growing") ? "memory" : (VIEW_OF_COMMAND[name] ?? "overview"),
    ...(windows.length > 0 && { window: windows.at(-1) }),
    baseline: name === "diff" ? (windows[0] ?? null) : null,
    metric: value("metric") ?? impliedMetric(rest),
    by: name === "diff" ? "own" : value("by"),
    pause: name === "gc" ? value("explain") : null,
    focus: name === "callers" ? (rest[0] ?? null) : null,
    state: value("state"),
    cause: value("cause"),
    tlab: value("tlab"),
    class: null,
    ...named("thread", "thread"),
    ...named("root", "root"),
    ...(name === "requests" && named("request", "explain")),
    search: null,
    show: placeOf(finding, name, rest),
  };
}
