/** The part of the selection that is not time. A row gives a flag its chip and its place in questions. */

export interface Filter {
  /** Also its key in the state. */
  flag: string;
  /** For the Filter box, if it can be typed. */
  prompt?: string;
  /** A new value replaces the old one. */
  takesOne?: boolean;
  /** For a label that only some metrics have. It would leave nothing of the others. */
  fits?(metric: string): boolean;
}

const isWall = (metric: string) => metric === "wall";
/** Memory in use does not say for which request it was allocated. */
const hasRequests = (metric: string) => !["live", "native"].includes(metric);

export const FILTERS: Filter[] = [
  { flag: "thread", prompt: "Thread or pool" },
  { flag: "not-thread", prompt: "Without thread or pool" },
  { flag: "request", prompt: "Request", fits: hasRequests },
  { flag: "slower-than", prompt: "Slower than (200ms or p99)", takesOne: true, fits: hasRequests },
  { flag: "state", fits: isWall },
  { flag: "cause", prompt: "Cause of wall time (cpu, runnable, gc, lock...)", fits: isWall },
  { flag: "tlab", fits: (metric) => metric.startsWith("alloc") },
  { flag: "root", prompt: "Root method", takesOne: true },
  { flag: "class", prompt: "Class", fits: (metric) => !["", "cpu", "wall"].includes(metric) },
  { flag: "hide", prompt: "Hide package" },
  { flag: "own", prompt: "Only package" },
  { flag: "label" },
  { flag: "java" },
  { flag: "regex" },
];

/** They pick among a request's samples, and so narrow neither its figures nor their explanation. */
export const NOT_OF_REQUESTS = ["thread", "not-thread", "root", "own", "label"];

/** The metric "" stands for several at once, which have no such label in common. */
export function appliesTo(flag: string, metric: string): boolean {
  return FILTERS.find((filter) => filter.flag === flag)?.fits?.(metric) ?? true;
}
