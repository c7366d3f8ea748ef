/** Numbers with their units, spelled as the command line spells them but for long times. */
import type { Cell, Measure } from "../data/answer";

export const NS_PER_SECOND = 1e9;
export const NS_PER_MILLISECOND = 1e6;

const SUFFIXES = { ns: ["ns", "µs", "ms", "s"], bytes: ["B", "kB", "MB", "GB", "TB"] };
/** From here on, seconds no longer fit in three digits. */
const LONG_SECONDS = 999.5;
const counts = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** Rounds an exact half to the even digit, as the command line does and toFixed does not. */
function fixed(value: number, decimals: number): string {
  const text = value.toFixed(decimals);
  const isHalf = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const roundedUpToOdd = isHalf && Number(text.at(-1)) % 2 === 1;
  return roundedUpToOdd ? (value - Math.sign(value) / 2 / 10 ** decimals).toFixed(decimals) : text;
}

function threeDigits(value: number): string {
  const size = Math.abs(value);
  return fixed(value, Number(size < 99.95) + Number(size < 9.995));
}

function scaled(value: number, suffixes: string[]): string {
  const size = Math.abs(value);
  const power = Math.max(
    0,
    suffixes.findLastIndex((_, i) => size >= 1000 ** i * 0.9995),
  );
  const digits = power === 0 && size >= 1 ? fixed(value, 0) : threeDigits(value / 1000 ** power);
  return value === 0 ? "0" : `${digits} ${suffixes[power]}`;
}

function isLong(nanoseconds: number): boolean {
  return Math.abs(nanoseconds) >= LONG_SECONDS * NS_PER_SECOND;
}

function longTimeText(nanoseconds: number): string {
  const minutes = nanoseconds / NS_PER_SECOND / 60;
  const sizes: [number, string][] = [
    [minutes, "min"],
    [minutes / 60, "h"],
  ];
  const [size, suffix] = sizes.find(([each]) => Math.abs(each) < 99.95) ?? [minutes / 60 / 24, "d"];
  return `${threeDigits(size)} ${suffix}`;
}

/** An offset from the input's start, as a window takes it: "12.5s" or "2h5m30s". */
export function offsetText(nanoseconds: number): string {
  if (!isLong(nanoseconds)) {
    return `${Number((nanoseconds / NS_PER_SECOND).toFixed(3))}s`;
  }
  const ms = Math.round(Math.abs(nanoseconds) / NS_PER_MILLISECOND);
  const minutes = Math.floor(ms / 60_000);
  const parts = {
    d: Math.floor(minutes / 60 / 24),
    h: Math.floor(minutes / 60) % 24,
    m: minutes % 60,
    s: (ms % 60_000) / 1000,
  };
  const texts = Object.entries(parts).map(([suffix, size]) => (size ? `${size}${suffix}` : ""));
  return `${nanoseconds < 0 ? "-" : ""}${texts.join("")}`;
}

function numberText(value: number, { unit, isRate }: Measure): string {
  switch (unit) {
    case "ns":
      return isLong(value) && !isRate ? longTimeText(value) : scaled(value, SUFFIXES.ns);
    case "bytes":
      return scaled(value, SUFFIXES[unit]);
    case "count":
      return Number.isInteger(value) || Math.abs(value) >= 100
        ? counts.format(Number(fixed(value, 0)))
        : threeDigits(value);
    case "percent":
      return `${fixed(value, Number(Math.abs(value) < 999.95))}%`;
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
    return measure.unit === "text" ? withLongTimes(cell ?? "") : (cell ?? "");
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

/** Long amounts ("7200 s", but no rate) and offsets ("0s..7200s", "at 7200s") in larger units. */
function withLongTimes(text: string): string {
  const nanoseconds = (seconds: string) => Number(seconds) * NS_PER_SECOND;
  return text
    .replace(/(?<![\w.,])(\d{4,}) s\b(?!\/)/g, (_, seconds) => longTimeText(nanoseconds(seconds)))
    .replace(/(?<=^|[\s@]|\.\.)(\d{4,}(?:\.\d+)?)s\b/g, (_, seconds) =>
      offsetText(nanoseconds(seconds)),
    );
}

/** A sentence or a title that was written for a terminal. */
export function polish(text: string): string {
  return withLongTimes(text)
    .replaceAll("+-", "±")
    .replace(/; --limit 0 shows (them|all)/, "");
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1).trimEnd()}${/[.?]\s*$/.test(text) ? "" : "."}`;
}

/** In UTC, like the command line's dates. */
export function dateText(epochNs: number): string {
  const date = new Date(epochNs / NS_PER_MILLISECOND);
  return isNaN(date.getTime()) ? "" : `${date.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}
