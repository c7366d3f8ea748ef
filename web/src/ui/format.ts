/** Numbers with their units, spelled as the command line spells them. */
import type { Cell, Measure } from "../data/answer";

export const NS_PER_SECOND = 1e9;
export const NS_PER_MILLISECOND = 1e6;

const SUFFIXES = { ns: ["ns", "µs", "ms", "s"], bytes: ["B", "kB", "MB", "GB", "TB"] };
const counts = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

function threeDigits(value: number): string {
  const size = Math.abs(value);
  return value.toFixed(Number(size < 99.95) + Number(size < 9.995));
}

function scaled(value: number, suffixes: string[]): string {
  const size = Math.abs(value);
  const power = Math.max(
    0,
    suffixes.findLastIndex((_, i) => size >= 1000 ** i * 0.9995),
  );
  const digits = power === 0 && size >= 1 ? value.toFixed(0) : threeDigits(value / 1000 ** power);
  return value === 0 ? "0" : `${digits} ${suffixes[power]}`;
}

/** An offset from the input's start, as a window takes it. */
export function offsetText(nanoseconds: number): string {
  return `${Number((nanoseconds / NS_PER_SECOND).toFixed(3))}s`;
}

function numberText(value: number, { unit }: Measure): string {
  switch (unit) {
    case "ns":
    case "bytes":
      return scaled(value, SUFFIXES[unit]);
    case "count":
      return Number.isInteger(value) || Math.abs(value) >= 100
        ? counts.format(value)
        : threeDigits(value);
    case "percent":
      return `${value.toFixed(Number(Math.abs(value) < 999.95))}%`;
    case "offset":
      return offsetText(value);
    case "id":
      return String(value);
    case "boolean":
      return value ? "yes" : "no";
    default:
      return value === 0 ? "0" : threeDigits(value);
  }
}

export function format(cell: Cell | undefined, measure: Measure): string {
  if (typeof cell !== "number") {
    return cell ?? "";
  }
  if (!Number.isFinite(cell)) {
    return "–";
  }
  const sign = measure.isSigned && cell > 0 ? "+" : "";
  return `${sign}${numberText(cell, measure)}${measure.isRate && cell !== 0 ? "/s" : ""}`;
}

/** "java.util." for a name in that package; "" for a name that has none. */
export function packageOf(name: string): string {
  return /^(?:[a-z_][a-z0-9_]*\.)+(?=[A-Z])/.exec(name)?.[0] ?? "";
}

/** A sentence or a title that was written for a terminal. */
export function polish(text: string): string {
  return text.replaceAll("+-", "±").replace(/; --limit 0 shows (them|all)/, "");
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1).trimEnd()}${/[.?]\s*$/.test(text) ? "" : "."}`;
}

/** In UTC, like the command line's dates. */
export function dateText(epochNs: number): string {
  const date = new Date(epochNs / NS_PER_MILLISECOND);
  return isNaN(date.getTime()) ? "" : `${date.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}
