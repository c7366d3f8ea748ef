/** A served folder of recordings from named services, and the part of it that the state selects. */
import { type Changes, type State, valuesOf } from "../state";
import type { Answer, Row } from "./answer";

/** Of a service with more than this, the page opens on the last hour. */
const MAX_WHOLE_BYTES = 20e6;

export interface Selection {
  /** Words for the server. */
  select: string[];
  against: string[];
}

export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+/, "");
}

export function flagWords(flags: Changes): string[] {
  const words = Object.entries(flags).flatMap(([flag, change]) =>
    change === true ? [`--${flag}`] : valuesOf(change).map((value) => `--${flag}=${value}`),
  );
  return ["filter", ...words];
}

export class Fleet {
  private readonly versions: Row[];

  /** From the answer "services". */
  constructor(private readonly listing: Answer) {
    this.versions = listing.table("rows").rows;
  }

  get services(): string[] {
    return [...new Set(this.versions.map((row) => row.text("service")))];
  }

  /** The state's service, or the one that recorded last. */
  service(state: State): string {
    const latest = this.versions.toSorted((first, second) =>
      second.text("last").localeCompare(first.text("last")),
    );
    return (
      state.get("service") || (latest.find((row) => row.text("service"))?.text("service") ?? "")
    );
  }

  private versionRows(state: State): Row[] {
    return this.versions.filter((row) => row.text("service") === this.service(state));
  }

  versionsOf(state: State): string[] {
    return this.versionRows(state)
      .map((row) => row.text("version"))
      .filter(Boolean);
  }

  /** As KEY=VALUE. */
  labelsOf(state: State): string[] {
    const rows = this.listing
      .table("labels")
      .rows.filter((row) => row.text("service") === this.service(state));
    return [...new Set(rows.map((row) => `${row.text("key")}=${row.text("value")}`))];
  }

  /** A length, or "all". */
  span(state: State): string {
    const size = this.versionRows(state).reduce((sum, row) => sum + row.number("size_bytes"), 0);
    return state.get("span") || (size > MAX_WHOLE_BYTES && !state.has("since") ? "1h" : "all");
  }

  /** The flags that say whose recordings are wanted, at any time. */
  identity(state: State): Record<string, string[]> {
    return {
      service: [this.service(state)],
      version: state.all("version"),
      label: state.all("label"),
    };
  }

  private flags(state: State): Changes {
    const span = this.span(state) === "all" ? [] : [this.span(state)];
    return {
      ...this.identity(state),
      since: state.all("since"),
      until: state.all("until"),
      span,
      latest: span.length > 0,
      "max-read": state.all("max-read"),
    };
  }

  /** `against` is version=NAME, label=KEY=VALUE or earlier=LENGTH. */
  private otherFlags(state: State): Changes {
    const flags = this.flags(state);
    const [, kind, value = ""] = /^(\w+)=(.*)$/s.exec(state.get("against")) ?? [];
    if (kind === "version") {
      return { ...flags, version: [value], since: null, until: null };
    }
    if (kind === "label") {
      const key = value.slice(0, value.indexOf("=") + 1);
      return {
        ...flags,
        label: [...state.all("label").filter((label) => !label.startsWith(key)), value],
      };
    }
    return { ...flags, latest: true, earlier: value };
  }

  selection(state: State): Selection {
    const compares = state.has("against") && !state.has("baseline");
    return {
      select: flagWords(this.flags(state)),
      against: compares ? flagWords(this.otherFlags(state)) : [],
    };
  }
}

/** Windows count from the start of what is selected, so they do not outlast the selection. */
export const NO_WINDOWS: Changes = { window: null, baseline: null, zoom: null, pause: null };
