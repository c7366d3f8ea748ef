/* The file that is being written, as every part of the writer shares it. */
#ifndef AGENT_WRITER_RECORDING_H
#define AGENT_WRITER_RECORDING_H

#include "agent/options/options.h"
#include "agent/writer/samples.h"
#include "agent/writer/stacks.h"

struct recording {
    JNIEnv *env;
    const struct options *options;
    struct dictionary dictionary;
    struct symbolizer symbolizer;
    struct stacks stacks;
    int64_t start_ns; /* of the file */
    /* While the output takes nothing, events lose all but their weight. */
    bool is_stalled;
    uint64_t losses[MARKER_COUNT];
    struct samples samples;
    uint32_t last_site_id; /* of the sites of snapshots */
};

/* Whole milliseconds since the file's start, and never negative. */
int64_t recording_ms(const struct recording *recording, int64_t time_ns);

/* Adds an event to the batch, and counts it as a loss if its stack is not whole. */
void recording_add(struct recording *recording, const struct sample_labels *labels,
                   struct stack *stack, struct sample_event event);

/* Counts an event with this stack as a loss, if the stack is not whole. */
void recording_count_loss(struct recording *recording, const struct stack *stack);

/* Frees all that it holds. */
void recording_clear(struct recording *recording);

#endif
