import { type Answer, decodeAnswer } from "./answer";
import type { Source } from "./source";

let openCalls = 0;
/** When the server last answered, or was asked after it had answered everything. */
let lastSign = 0;

/** For how long the server has owed an answer and given none. */
export function silenceMs(): number {
  return openCalls > 0 ? performance.now() - lastSign : 0;
}

async function send(address: string, options: RequestInit): Promise<Response> {
  lastSign = openCalls++ === 0 ? performance.now() : lastSign;
  try {
    const response = await fetch(address, options);
    lastSign = performance.now();
    return response;
  } catch {
    throw new Error("the server does not answer; is 'jvmprof serve' still running?");
  } finally {
    openCalls--;
  }
}

export async function callServer(
  path: string,
  parameters: string[][] = [],
  options: RequestInit = {},
): Promise<Answer> {
  const response = await send(`${path}?${new URLSearchParams(parameters)}`, options);
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return decodeAnswer(await response.arrayBuffer());
}

function parametersOf(lists: Record<string, string[]>): string[][] {
  return Object.entries(lists).flatMap(([name, words]) => words.map((word) => [name, word]));
}

export const serverSource: Source = {
  ask: (word, signal, selection) =>
    callServer("question", parametersOf({ word, ...selection }), { signal }),
  fixed: (name, selection) => callServer(name, parametersOf({ select: selection?.select ?? [] })),
};
