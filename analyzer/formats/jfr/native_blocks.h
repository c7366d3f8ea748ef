/* Turns async-profiler's calls of malloc and free into snapshots of the native memory in use. */
#ifndef ANALYZER_FORMATS_JFR_NATIVE_BLOCKS_H
#define ANALYZER_FORMATS_JFR_NATIVE_BLOCKS_H

#include "analyzer/engine/model/builder.h"
#include "base/key_index.h"

/* A sampled malloc, or with no bytes a free. */
struct native_call {
    int64_t time_ns;
    uint64_t address;
    int64_t bytes; /* that it stands for */
    int64_t count;
    uint32_t process;
    uint32_t stack;
    uint32_t context;
};

/* Starts zeroed. */
struct native_blocks {
    ARRAY(struct native_call) calls;
    struct key_index addresses; /* of the mallocs */
    bool has_frees;
};

/* A chunk's mallocs come before its frees. Otherwise the order does not matter. */
void native_blocks_add(struct native_blocks *blocks, struct model *model, struct native_call call);

/* Adds the snapshots to the model, and releases what `blocks` holds. */
void native_blocks_finish(struct native_blocks *blocks, struct model *model);

#endif
