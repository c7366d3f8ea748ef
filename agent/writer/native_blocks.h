/* Keeps the stacks of sampled native blocks, and writes snapshots of those that are not freed. */
#ifndef AGENT_WRITER_NATIVE_BLOCKS_H
#define AGENT_WRITER_NATIVE_BLOCKS_H

#include "agent/core/handler/events.h"
#include "agent/writer/live_sites.h"

struct native_block;

/* Starts as all zeroes, but for `recording` and the kind of `sites`. */
struct native_blocks {
    struct recording *recording;
    struct account account;
    struct live_sites sites;
    struct native_block *blocks; /* by the index of their handles */
};

/* Follows the block of an EVENT_NATIVE_ALLOC until it is freed. */
void native_blocks_track(struct native_blocks *native, const struct event *event,
                         struct stack *stack, const char *thread);

/* Adds a snapshot if one is due. At the end of a file it always does, and adds pprof's samples. */
void native_blocks_write(struct native_blocks *native, int64_t time_ns, bool ends_file);

void native_blocks_clear(struct native_blocks *native);

size_t native_blocks_memory_bytes(const struct native_blocks *native);

#endif
