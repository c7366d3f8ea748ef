/** Colours of frames. They come from the Okabe-Ito palette, which colour-blind readers tell apart. */
import { themeColour } from "../ui/dom";
import { descendants, type Frame } from "./frames";

export interface Colouring {
  /** From left to right, each colour with its share of the frame's width. */
  of(frame: Frame): [string, number][];
  legend: [string, string][];
}

const KIND_LABELS = new Map([
  ["own", "Your code"],
  ["library", "Libraries"],
  ["jdk", "JDK"],
  ["native", "Native"],
  ["jvm", "Stubs and lambdas"],
  ["marker", "Incomplete stack"],
]);
/** As profile/tiers.h names them, slowest first. */
const TIERS = [
  { key: "interpreted", label: "Interpreted", colour: "spare" },
  { key: "c1", label: "C1", colour: "extra" },
  { key: "c2", label: "C2", colour: "jdk" },
  { key: "compiled", label: "Compiled", colour: "jdk" },
  { key: "inlined", label: "Inlined", colour: "library" },
  { key: "native", label: "Native", colour: "native" },
];
const PACKAGE_COLOURS = ["own", "library", "jdk", "native", "extra", "spare"];
const ORGANISATION_SEGMENTS = 3;
const ROUNDING = 1e-6;
const FAINTEST_CHANGE = 0.15;

function byKind(frames: Frame[]): Colouring {
  const colours = new Map(
    [...KIND_LABELS.keys()].map((kind) => [kind, themeColour(`frame-${kind}`)]),
  );
  const plain = themeColour("frame-plain");
  const present = new Set(frames.map(({ kind }) => kind));
  return {
    of: ({ kind }) => [[colours.get(kind) ?? plain, 1]],
    legend: [...KIND_LABELS]
      .filter(([kind]) => present.has(kind))
      .map(([kind, label]) => [label, colours.get(kind) ?? plain]),
  };
}

/** The packages that cover most of the drawing get a colour each. */
function byPackage(frames: Frame[]): Colouring {
  const group = (frame: Frame) => frame.package.split(".", ORGANISATION_SEGMENTS).join(".");
  const areas = new Map<string, number>();
  for (const frame of frames.filter(group)) {
    areas.set(group(frame), (areas.get(group(frame)) ?? 0) + frame.width);
  }
  const largest = [...areas]
    .sort((first, second) => second[1] - first[1])
    .slice(0, PACKAGE_COLOURS.length);
  const colours = new Map(
    largest.map(([name], i) => [name, themeColour(`frame-${PACKAGE_COLOURS[i]}`)]),
  );
  const plain = themeColour("frame-plain");
  return {
    of: (frame) => [[colours.get(group(frame)) ?? plain, 1]],
    legend: [...colours, ["Others", plain]],
  };
}

/** A frame is split by the tiers of the code that ran in it and below it. */
function byTier(frames: Frame[]): Colouring {
  const plain = themeColour("frame-plain");
  const present = TIERS.filter(({ key }) => frames.some(({ row }) => row.number(key) > 0)).map(
    (tier) => ({ ...tier, colour: themeColour(`frame-${tier.colour}`) }),
  );
  const known = ({ row }: Frame) =>
    present.map(({ key, colour }): [string, number] => [colour, (row.number(key) || 0) / 100]);
  const rest = (frame: Frame) => known(frame).reduce((left, [, share]) => left - share, 1);
  const legend = present.map(({ label, colour }): [string, string] => [label, colour]);
  return {
    of: (frame) => [...known(frame), [plain, Math.max(0, rest(frame))]],
    legend: frames.some((frame) => rest(frame) > ROUNDING)
      ? [...legend, ["Unknown", plain]]
      : legend,
  };
}

/** Saturation is the change as a share of the larger side. */
function byChange(): Colouring {
  const [plain, rise, fall] = ["plain", "rise", "fall"].map((name) =>
    themeColour(`frame-${name}`),
  ) as [string, string, string];
  const mix = (colour: string, share: number) =>
    `color-mix(in srgb, ${colour} ${Math.round(100 * share)}%, ${plain})`;
  return {
    of({ row }) {
      const change = row.number("change");
      const share = Math.abs(change) / Math.max(row.number("before"), row.number("after"));
      const colour = mix(change > 0 ? rise : fall, Math.max(FAINTEST_CHANGE, share));
      return [[Math.abs(change) > row.number("margin") ? colour : plain, 1]];
    },
    legend: [
      ["Gone", fall],
      ["Halved", mix(fall, 0.5)],
      ["Within noise", plain],
      ["Doubled", mix(rise, 0.5)],
      ["New", rise],
    ],
  };
}

export function colouringOf(scheme: string, roots: Frame[]): Colouring {
  if (scheme === "change") {
    return byChange();
  }
  const colouring = scheme === "tier" ? byTier : scheme === "package" ? byPackage : byKind;
  return colouring(roots.flatMap((root) => descendants(root, 0)));
}
