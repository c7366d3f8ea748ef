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

function labelText(row: Row): string {
  return `${row.text("key")}=${row.text("value")}`;
}

export class Fleet {
  /** What the state leaves open goes by this, so that it does not change under the user. */
  private readonly firstListing: Answer;

  /** From the answer "services". */
  constructor(private listing: Answer) {
    this.firstListing = listing;
  }

  update(listing = this.listing): void {
    this.listing = listing;
  }

  get services(): string[] {
    return [...new Set(this.listing.table("rows").rows.map((row) => row.text("service")))];
  }

  /** The state's services; or of those with its version and label, the one that recorded last. */
  chosenServices(state: State): string[] {
    const latestFirst = this.firstListing
      .table("rows")
      .rows.toSorted((first, second) => second.text("last").localeCompare(first.text("last")));
    const rows = [...latestFirst, ...this.listing.table("rows").rows].filter((row) =>
      row.text("service"),
    );
    const row = rows.find((each) => this.fits(each, state)) ?? rows[0];
    return state.has("service") ? state.all("service") : [row?.text("service") ?? ""];
  }

  private fits(version: Row, state: State): boolean {
    const isOwn = (row: Row) =>
      ["service", "version"].every((key) => row.text(key) === version.text(key));
    const labels = this.listing.table("labels").rows;
    const wanted = labels.filter((row) => state.all("label").includes(labelText(row)));
    return (
      (!state.has("version") || state.all("version").includes(version.text("version"))) &&
      (wanted.length === 0 || wanted.some(isOwn))
    );
  }

  /** The rows of a table of the listing that are about the chosen services. */
  private rowsOf(state: State, key = "rows", listing = this.listing): Row[] {
    const services = this.chosenServices(state);
    return listing.table(key).rows.filter((row) => services.includes(row.text("service")));
  }

  versionsOf(state: State): string[] {
    return [...new Set(this.rowsOf(state).map((row) => row.text("version")))].filter(Boolean);
  }

  /** As KEY=VALUE. */
  labelsOf(state: State): string[] {
    return [...new Set(this.rowsOf(state, "labels").map(labelText))];
  }

  /** A length, or "all". A step of History takes the place of the chosen one. */
  span(state: State): string {
    return state.get("step") || this.chosenSpan(state);
  }

  private chosenSpan(state: State): string {
    const size = this.rowsOf(state, "rows", this.firstListing).reduce(
      (sum, row) => sum + row.number("size_bytes"),
      0,
    );
    return state.get("span") || (size > MAX_WHOLE_BYTES && !state.has("since") ? "1h" : "all");
  }

  /** The flags that say whose recordings are wanted, at any time. */
  identity(state: State): Record<string, string[]> {
    return {
      service: this.chosenServices(state),
      version: state.all("version"),
      label: state.all("label"),
    };
  }

  private flags(state: State, length = this.span(state)): Changes {
    const span = length === "all" ? [] : [length];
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
      const latest = this.flags(state, this.chosenSpan(state));
      return { ...latest, version: [value], since: null, until: null };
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
