/* Measures what the calling thread uses for a request, by its own CPU clock and byte counter. */
#ifndef AGENT_REQUESTS_METER_H
#define AGENT_REQUESTS_METER_H

#include "agent/threads/handler/thread_slot.h"

struct meter_usage {
    int64_t end_ns;
    int64_t length_ns;
    int64_t cpu_ns;
    int64_t allocated_bytes;
    bool was_sampled;
};

/* Gives `context` to the thread's samples from now on, and returns the time. */
int64_t meter_start(struct thread_slot *slot, uint64_t context);

/* Takes the context away. A meter that was not running has used nothing. */
struct meter_usage meter_stop(struct thread_slot *slot);

/* False if the JVM's byte counters are not understood, so that all usage has 0 bytes. */
bool meter_knows_bytes(void);

#endif
