/** Colours of frames. They come from the Okabe-Ito palette, which colour-blind readers tell apart. */
import { themeColour } from "../ui/dom";
import { descendants, type Frame } from "./frames";

export interface Colouring {
  of(frame: Frame): string;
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
const PACKAGE_COLOURS = ["own", "library", "jdk", "native", "extra", "spare"];
const ORGANISATION_SEGMENTS = 3;
const FAINTEST_CHANGE = 0.15;

function byKind(frames: Frame[]): Colouring {
  const colours = new Map(
    [...KIND_LABELS.keys()].map((kind) => [kind, themeColour(`frame-${kind}`)]),
  );
  const plain = themeColour("frame-plain");
  const present = new Set(frames.map(({ kind }) => kind));
  return {
    of: ({ kind }) => colours.get(kind) ?? plain,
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
    of: (frame) => colours.get(group(frame)) ?? plain,
    legend: [...colours, ["Others", plain]],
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
      return Math.abs(change) > row.number("margin")
        ? mix(change > 0 ? rise : fall, Math.max(FAINTEST_CHANGE, share))
        : plain;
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
  return (scheme === "package" ? byPackage : byKind)(roots.flatMap((root) => descendants(root, 0)));
}
