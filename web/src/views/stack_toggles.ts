/** The switches that the flame graph and the call tree share. */
import type { State } from "../state";
import { toggle } from "../ui/controls";

export function invertToggle(state: State): HTMLElement {
  const title = "Start at the methods that did the work, with their callers below";
  return toggle(state, "inverted", "Invert", title);
}

export function foldToggle(state: State): HTMLElement {
  const title = "Keep one frame of each run of JDK, library and native frames";
  return toggle(state, "fold", "Fold frameworks", title);
}

export function signatureToggle(state: State): HTMLElement {
  return toggle(state, "signatures", "Signatures", "Tell overloads apart by their parameter types");
}
