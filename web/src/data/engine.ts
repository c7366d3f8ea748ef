/** The C queries as WebAssembly, over the model that a report carries. */
import { decodeAnswer } from "./answer";
import type { Source } from "./source";

/** See web/engine/engine.c. */
interface Engine {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): number;
  engine_load(address: number, size: number): number;
  engine_ask(address: number, size: number): number;
  engine_answer_size(): number;
}

const OUT_OF_MEMORY = "the browser ran out of memory; use 'jvmprof serve' for this input";

export function isReport(): boolean {
  return document.getElementById("part-engine") !== null;
}

function readPart(name: string): Promise<ArrayBuffer> {
  const text = atob(document.getElementById(`part-${name}`)?.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    bytes[i] = text.charCodeAt(i);
  }
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated).arrayBuffer();
}

function copyIn(engine: Engine, bytes: Uint8Array): [number, number] {
  const address = engine.malloc(bytes.length) >>> 0;
  if (address === 0) {
    throw new Error(OUT_OF_MEMORY);
  }
  new Uint8Array(engine.memory.buffer, address).set(bytes);
  return [address, bytes.length];
}

/** An ISO time without a zone is local in JavaScript too. */
function fromLocalTime(seconds: number): number {
  return Date.parse(new Date(seconds * 1000).toISOString().replace("Z", "")) / 1000;
}

async function startEngine(): Promise<Engine> {
  // libc links a few system calls. No query needs one, and an empty environment is a success.
  const system = new Proxy({}, { get: () => () => 0 });
  const [code, model] = await Promise.all([readPart("engine"), readPart("model")]);
  const { instance } = await WebAssembly.instantiate(code, {
    wasi_snapshot_preview1: system,
    page: { from_local_time: fromLocalTime },
  });
  const engine = instance.exports as unknown as Engine;
  engine._initialize();
  if (!engine.engine_load(...copyIn(engine, new Uint8Array(model)))) {
    throw new Error(OUT_OF_MEMORY);
  }
  return engine;
}

/** Lets input and drawing go first. A timer would be slowed to 4 ms, or more in a hidden tab. */
function nextTask(): Promise<unknown> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}

export async function engineSource(): Promise<Source> {
  const engine = await startEngine();
  const fixed = { about: await readPart("about"), holders: await readPart("holders") };
  return {
    async ask(words, signal) {
      await nextTask();
      signal.throwIfAborted();
      const question = new TextEncoder().encode(`${words.join("\0")}\0`);
      const address = engine.engine_ask(...copyIn(engine, question)) >>> 0;
      if (address === 0) {
        throw new Error(OUT_OF_MEMORY);
      }
      return decodeAnswer(
        engine.memory.buffer.slice(address, address + engine.engine_answer_size()),
      );
    },
    fixed: async (name) => decodeAnswer(fixed[name]),
  };
}
