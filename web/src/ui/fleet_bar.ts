/** The pickers of a served folder: whose recordings, when, and what to compare them to. */
import { type Fleet, NO_WINDOWS } from "../data/fleet";
import { type Changes, navigate, type State } from "../state";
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

export function fleetBar(fleet: Fleet, state: State): Child[] {
  const choose = (
    key: string,
    label: string,
    choices: Choice[],
    chosen: string,
    also: Changes = {},
  ) =>
    picker(key, label, choices, chosen, (value) =>
      navigate({ ...NO_WINDOWS, ...also, [key]: value }),
    );
  const named = (names: string[]) => names.map((name): Choice => [name, name]);
  const [versions, labels, span] = [
    fleet.versionsOf(state),
    fleet.labelsOf(state),
    fleet.span(state),
  ];
  const others: Choice[] = [
    ["", "nothing"],
    ...versions.map((name): Choice => [`version=${name}`, `version ${name}`]),
    ...(span === "all" ? [] : SPANS).map(([length, text]): Choice => [
      `earlier=${length}`,
      `${text} earlier`,
    ]),
    ...labels.map((label): Choice => [`label=${label}`, label]),
  ];
  const until = textField(state, "until", "Ending", NO_WINDOWS);
  Object.assign(until.input, {
    placeholder: "at the latest data",
    title: "An ISO time, or an age such as 2d",
  });
  return [
    choose("service", "Service", named(fleet.services.filter(Boolean)), fleet.service(state), {
      version: null,
      label: null,
      against: null,
    }),
    versions.length > 0 &&
      choose("version", "Version", [["", "all"], ...named(versions)], state.get("version")),
    labels.length > 0 &&
      choose("label", "Label", [["", "any"], ...named(labels)], state.get("label")),
    choose(
      "span",
      "Time span",
      [["all", state.has("since") ? `since ${state.get("since")}` : "everything"], ...SPANS],
      span,
      { since: null },
    ),
    until.label,
    picker("against", "Compare to", others, state.get("against"), (against) =>
      navigate({ against, baseline: null }),
    ),
  ];
}
