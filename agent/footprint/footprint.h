/* Measures the process's memory, and splits it into parts. For the writer thread only. */
#ifndef AGENT_FOOTPRINT_FOOTPRINT_H
#define AGENT_FOOTPRINT_FOOTPRINT_H

#include <jni.h>
#include <stdint.h>

#include "agent/hotspot/native_tracking.h"
#include "profile/memory_parts.h"

/* In bytes. What is not known is -1. */
struct footprint {
    int64_t resident;
    int64_t swap;
    int64_t host_available;
    /* Measuring these may take 0.2% of a processor. Until that is earned, all are -1. */
    int64_t parts[PART_COUNT];
    int64_t malloc_free_age_ns; /* if the split of malloc's memory rests on an earlier count */
    struct native_tracking tracking;
};

/* Before a recording's first reading. */
void footprint_start(JNIEnv *env);

void footprint_read(JNIEnv *env, struct footprint *footprint);

#endif
