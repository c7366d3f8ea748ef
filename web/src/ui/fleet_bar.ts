/** The pickers of a served folder: whose recordings, when, and what to compare them to. */
import { type Fleet, NO_WINDOWS } from "../data/fleet";
import { type Changes, navigate, State } from "../state";
import { picker, textField } from "./controls";
import type { Child } from "./dom";

type Choice = [string, string];

const SPANS: Choice[] = [
  ["10m", "10 minutes"],
  ["1h", "1 hour"],
  ["6h", "6 hours"],
  ["1d", "1 day"],
  ["7d", "7 days"],
  ["30d", "30 days"],
];

/** What "Compare to" names: a version, or a label as KEY=VALUE. */
function opponent(state: State): { key: string; value: string } | undefined {
  const [, key, value = ""] = /^(version|label)=(.*)$/s.exec(state.get("against")) ?? [];
  return key ? { key, value } : undefined;
}

/** The values that exclude this one: the other versions, the last first, or those of its label. */
function rivals(fleet: Fleet, state: State, key: string, value: string): string[] {
  const all = key === "version" ? fleet.versionsOf(state).toReversed() : fleet.labelsOf(state);
  return all.filter((each) => each !== value && isSameKind(key, each, value));
}

function isSameKind(key: string, first: string, second: string): boolean {
  return key === "version" || first.split("=")[0] === second.split("=")[0];
}

/**
 * The changes after which no recording is on both sides of "Compare to". If the selection is open to
 * what it is compared to, as that of all versions is, it becomes another version or label. Of two
 * versions, the lower one is then "before".
 */
export function partSides(fleet: Fleet, state: State): Changes {
  if (state.has("baseline")) {
    return { against: null };
  }
  const against = opponent(state);
  if (!against) {
    return {};
  }
  const { key, value } = against;
  const kept = state.all(key).filter((each) => each !== value);
  const [rival] = rivals(fleet, state, key, value);
  if (kept.some((each) => isSameKind(key, each, value))) {
    return state.all(key).includes(value) ? { [key]: kept } : {};
  }
  if (!rival) {
    return { against: null };
  }
  const isHighest = key === "version" && fleet.versionsOf(state).at(-1) === value;
  return isHighest ? { version: value, against: `version=${rival}` } : { [key]: [rival, ...kept] };
}

export function fleetBar(fleet: Fleet, state: State): Child[] {
  const choose = (
    key: string,
    label: string,
    choices: Choice[],
    chosen: string,
    also: Changes = {},
  ) =>
    picker(key, label, choices, chosen, (value) => {
      const against = opponent(state);
      const overlaps = against?.key === key && (value === "" || value === against.value);
      navigate({ ...NO_WINDOWS, ...also, ...(overlaps && { against: null }), [key]: value });
    });
  const compare = (against: string) => {
    const changes = { against, baseline: null };
    const side = partSides(fleet, new State(state.link(changes)));
    navigate({ ...(Object.keys(side).length > 0 && NO_WINDOWS), ...changes, ...side });
  };
  const hasRival = (key: string) => (value: string) => rivals(fleet, state, key, value).length > 0;
  const named = (names: string[]) => names.map((name): Choice => [name, name]);
  const [versions, labels, span] = [
    fleet.versionsOf(state),
    fleet.labelsOf(state),
    fleet.span(state),
  ];
  const others: Choice[] = [
    ["", "nothing"],
    ...versions
      .filter(hasRival("version"))
      .map((name): Choice => [`version=${name}`, `version ${name}`]),
    ...(span === "all" ? [] : SPANS).map(([length, text]): Choice => [
      `earlier=${length}`,
      `${text} earlier`,
    ]),
    ...labels.filter(hasRival("label")).map((label): Choice => [`label=${label}`, label]),
  ];
  const until = textField(state, "until", "Ending", NO_WINDOWS);
  Object.assign(until.input, {
    placeholder: "at the latest data",
    title: "An ISO time, or an age such as 2d",
  });
  return [
    choose(
      "service",
      "Service",
      named(fleet.services.filter(Boolean)),
      fleet.chosenServices(state).join(", "),
      {
        version: null,
        label: null,
        against: null,
      },
    ),
    versions.length > 0 &&
      choose(
        "version",
        "Version",
        [["", "all"], ...named(versions)],
        state.all("version").join(", "),
      ),
    labels.length > 0 &&
      choose("label", "Label", [["", "any"], ...named(labels)], state.all("label").join(", ")),
    choose(
      "span",
      "Time span",
      [["all", state.has("since") ? `since ${state.get("since")}` : "everything"], ...SPANS],
      span,
      { since: null, step: null },
    ),
    until.label,
    picker("against", "Compare to", others, state.get("against"), compare),
  ];
}
