/** What the user is in the middle of, and would lose if the page were drawn again. */

const WATCH_MS = 100;

/** A browser that cannot tell an open picker waits while one has the keyboard. */
const OPEN_PICKER = CSS.supports("selector(:open)") ? "select:open" : "select:focus";

function isTyping(): boolean {
  const field = document.querySelector<HTMLInputElement>(".field:focus");
  return field !== null && field.value !== field.defaultValue;
}

function hasSelectedText(): boolean {
  const selection = getSelection();
  return selection?.type === "Range" && !(document.activeElement instanceof HTMLInputElement);
}

/** The end of a sentence that starts with "while", or "" if there is nothing to lose. */
export function activity(): string {
  if (document.querySelector(OPEN_PICKER)) return "you choose";
  if (document.querySelector(":active")) return "you drag";
  if (isTyping()) return "you type";
  return hasSelectedText() ? "text is selected" : "";
}

/** Waits until there is no activity, or for the signal. */
export async function untilIdle(signal: AbortSignal): Promise<void> {
  while (activity() && !signal.aborted) {
    await new Promise((resolve) => setTimeout(resolve, WATCH_MS));
  }
}
