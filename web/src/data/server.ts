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

export const serverSource: Source = {
  ask: (words, signal) =>
    callServer(
      "question",
      words.map((word) => ["word", word]),
      { signal },
    ),
  fixed: (name) => callServer(name),
};
