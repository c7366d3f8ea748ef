/* Spans and traced calls as requests. A call is written when it ends, which can be many chunks
 * after its samples, so calls are collected first and matched with the samples at the end. */
#ifndef ANALYZER_FORMATS_JFR_REQUESTS_H
#define ANALYZER_FORMATS_JFR_REQUESTS_H

#include "analyzer/engine/model/builder.h"

struct call {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t process;
    uint32_t thread;
    uint32_t name;    /* string */
    uint32_t request; /* from model_request; 0 until all calls are known */
    bool is_span;     /* or else a traced call */
};

/* Starts zeroed. */
struct calls {
    ARRAY(struct call) list;
    bool has_spans;
    bool has_method_traces;
    int64_t threshold_ns; /* the largest one below which traced calls were left out */
};

/* Adds the outermost calls to the model as requests, with their figures, and gives their ids to the
 * samples inside them. Releases what `calls` holds. */
void calls_finish(struct calls *calls, struct model *model);

/* request_samples.c: gives each sample the request of the call that its thread was in. The calls
 * are sorted by process, thread and start, and none lies inside another of its thread. */
void calls_claim_samples(const struct calls *calls, struct model *model);

#endif
