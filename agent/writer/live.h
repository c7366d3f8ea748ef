/* Holds sampled objects weakly, and writes snapshots of those that have survived a collection. */
#ifndef AGENT_WRITER_LIVE_H
#define AGENT_WRITER_LIVE_H

#include "agent/core/handler/events.h"
#include "agent/hotspot/collector.h"
#include "agent/writer/live_sites.h"

#define LIVE_PAUSES_KEPT 64

struct live_object;

/* Starts as all zeroes, but for `recording` and the kind of `sites`. */
struct live {
    struct recording *recording;
    struct account account;
    struct live_sites sites;
    struct live_object *objects;
    size_t count, capacity;
    int thinning; /* one sample in 2 to this power is tracked */
    uint64_t random;

    int64_t collected_before_ns;            /* a collection has judged every object that is older */
    int64_t pause_starts[LIVE_PAUSES_KEPT]; /* the latest ones, in a ring */
    size_t pause_count, swept_pause_count, snapshot_pause_count, probed_pause_count;
};

/* Takes over the weak reference of an allocation event. */
void live_track(struct live *live, const struct event *event, struct stack *stack,
                const char *thread);

void live_note_pause(struct live *live, const struct pause *pause);

/* To be called after each collection of events. */
void live_tend(struct live *live);

/* Adds a snapshot if one is due. At the end of a file it always does, and adds pprof's samples. */
void live_write(struct live *live, int64_t time_ns, bool ends_file);

void live_clear(struct live *live);

size_t live_memory_bytes(const struct live *live);

#endif
