/* Timed records: requests, safepoints and whatever else has a start and a length. */
#ifndef ANALYZER_ENGINE_MODEL_RECORDS_H
#define ANALYZER_ENGINE_MODEL_RECORDS_H

#include "profile/record_kinds.h"

#include <stdint.h>

/* Records of one kind are sorted by their start once the model is finished. */
struct record {
    int64_t start_ns;
    int64_t length_ns;
    int64_t numbers[MAX_RECORD_NUMBERS]; /* the kind's number columns; negative if unknown */
    uint32_t text;                       /* string: the kind's text column */
    uint32_t context;                    /* its thread and labels */
    uint32_t stack;                      /* or 0 */
    uint32_t request;                    /* from model_request, or 0 */
};

#endif
