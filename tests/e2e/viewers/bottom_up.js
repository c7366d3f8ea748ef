// Prints the Bottom-Up view that Chrome DevTools' engine computes for a .cpuprofile, as
// {name: [self, total]} in milliseconds.
import fs from "node:fs";
import "@paulirish/trace_engine/analyze-trace.mjs"; // gives Node the browser types it lacks
import * as Trace from "@paulirish/trace_engine";

const profile = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const { SamplesIntegrator } = Trace.Helpers.SamplesIntegrator;
const { traceEvents, metadata } = SamplesIntegrator.createFakeTraceFromCpuProfile(profile, 1);
const model = Trace.TraceModel.Model.createWithAllHandlers();
await model.parse(traceEvents, { metadata });
const [thread] = Trace.Handlers.Threads.threadsInTrace(model.parsedTrace().data);
const root = new Trace.Extras.TraceTree.BottomUpRootNode(
  thread.entries.filter((entry) => entry.callFrame),
  {
    textFilter: { accept: () => true },
    filters: [],
    startTime: 0,
    endTime: Number.MAX_SAFE_INTEGER,
  },
);
const rows = [...root.children().values()].map((node) => [
  node.event.callFrame.functionName,
  [node.selfTime, node.totalTime],
]);
console.log(JSON.stringify(Object.fromEntries(rows)));
