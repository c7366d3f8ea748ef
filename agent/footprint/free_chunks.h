/* Estimates how long glibc's free lists are, from a few pages and without a lock. */
#ifndef AGENT_FOOTPRINT_FREE_CHUNKS_H
#define AGENT_FOOTPRINT_FREE_CHUNKS_H

#include "agent/footprint/glibc_blocks.h"

/*
 * Leaves out the smallest chunks, which glibc keeps in fast bins as if they were in use. Reads only
 * resident pages, and survives their unmapping.
 */
int64_t free_chunks_estimate(const struct glibc_blocks *blocks);

#endif
