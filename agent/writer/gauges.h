/* The levels, costs and losses that close each batch. */
#ifndef AGENT_WRITER_GAUGES_H
#define AGENT_WRITER_GAUGES_H

#include "agent/writer/recording.h"

/* Running totals, at one moment. */
struct meter_reading {
    int64_t time_ns;
    int64_t process_cpu_ns;
    int64_t sampler_ns;
    int64_t agent_thread_ns;
};

/* Before a recording's first gauges. */
void gauges_start(JNIEnv *env);

/* To be called on the writer thread. */
struct meter_reading gauges_read_meters(int64_t time_ns);

/* Writes the gauges for the time since `previous`, which it brings up to date. */
void gauges_write(struct recording *recording, struct meter_reading *previous,
                  struct meter_reading now, size_t memory_bytes, uint64_t lost_pauses);

#endif
