/* An interval cut into requests, each with one profile that is within Pyroscope's limits. */
#ifndef ANALYZER_PUSH_PART_H
#define ANALYZER_PUSH_PART_H

#include "analyzer/push/interval.h"
#include "analyzer/push/labels.h"

/* The server's default burst. It answers 429 to anything larger, however often that is sent. */
#define PROFILE_SIZE_LIMIT ((size_t)2000000)

/* Starts zeroed but for the first three. */
struct part {
    const struct interval *interval;
    const struct model *model;
    const struct series_labels *labels;

    int type;
    size_t first; /* of the type's sums */
    size_t end;
    size_t number;       /* among the parts of this type */
    size_t profile_size; /* before it is compressed */
    struct bytes body;
    struct arena arena; /* has the body */
};

/* Moves to the next request. False after the last, or if memory ran out, which the arena says. The
 * caller releases the arena. */
bool part_next(struct part *part);

#endif
