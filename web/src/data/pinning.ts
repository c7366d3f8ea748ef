/** Keeps the chosen times where they are when the input's start moves. See serve/pinning.h. */
import type { Changes, State } from "../state";
import { NO_WINDOWS } from "./fleet";
import { callServer } from "./server";
import type { About } from "./source";

/** The changes that make the state's times, chosen in `before`, mean the same in `now`. */
export async function pinnedTimes(state: State, before: About, now: About): Promise<Changes> {
  const keys = Object.keys(NO_WINDOWS).filter((key) => state.has(key));
  if (keys.length === 0 || isNaN(before.epoch) || before.epoch === now.epoch) {
    return {};
  }
  const pin = async (key: string) => {
    const answer = await callServer("pin", [
      ["start", String(before.epoch)],
      ["time", state.get(key)],
    ]);
    return [key, answer.record().text("time")];
  };
  return Object.fromEntries(await Promise.all(keys.map(pin)));
}
