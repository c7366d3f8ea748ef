/* The slow requests of a view set against its typical ones. */
#ifndef ANALYZER_ENGINE_REPORTS_REQUESTS_TAIL_H
#define ANALYZER_ENGINE_REPORTS_REQUESTS_TAIL_H

#include "analyzer/engine/reports/requests/time_parts.h"
#include "analyzer/engine/reports/result.h"

struct tail {
    double above_ns; /* the slow ones take longer than this */
    struct request_group slow;
    struct request_group typical; /* the middle half, as far as it is not slow */
    double slow_records;          /* how many of the slow ones were kept one by one */
    bool lacks_records;           /* the window has only a share of a second's sums */
    struct time_parts extra;      /* slow less typical, by falling time; some are negative */
};

/* The slow ones are those of --slower-than, or else the slowest 1%. It lives in the arena. */
struct tail tail_measure(const struct view *view, struct arena *arena);

/* "212 ms more: 148 ms for a lock at Audit.write:41, 51 ms in GC pauses, 9 ms of CPU". */
const char *tail_text(const struct tail *tail, struct arena *arena);

/* Adds the headline, and the table "rows" with at most `limit` rows, or all with 0. */
void tail_report(const struct view *view, size_t limit, struct result *result);

#endif
