import { type Answer, decodeAnswer } from "./answer";
import type { Source } from "./source";

export async function callServer(
  path: string,
  parameters: string[][] = [],
  options: RequestInit = {},
): Promise<Answer> {
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, options).catch(() => {
    throw new Error("the server does not answer; is 'jvmprof serve' still running?");
  });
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
