/* What each line of one method cost, with all that it called. */
#ifndef ANALYZER_ENGINE_REPORTS_SOURCE_COSTS_H
#define ANALYZER_ENGINE_REPORTS_SOURCE_COSTS_H

#include "analyzer/engine/stats/builds/pairing.h"

enum {
    MAX_LISTED_METRICS = 5
};

/* In the order of a listing. */
enum place_kind {
    PLACE_LINE,
    PLACE_INLINED, /* Kotlin's code from other files */
    PLACE_NO_LINE,
    PLACE_REWRAPPED, /* statements whose lines were split or joined between the builds */
    PLACE_GONE,      /* a line that only the earlier build has */
};

struct place {
    uint32_t kind; /* enum place_kind */
    uint32_t line;
};

struct line_cost {
    struct place place;
    uint32_t before_line; /* in a comparison; 0 if unknown */
    uint32_t visit;       /* the last stack that was added */
    enum code_change change;
    bool is_declared; /* inside the method in the source file */
    struct tally amounts[SIDE_COUNT][MAX_LISTED_METRICS];
    double self_cpu_ns; /* of the later side */
};

/* Starts zeroed, but for its metrics. A single view is the later side. */
struct line_costs {
    enum metric metrics[MAX_LISTED_METRICS];
    size_t metric_count;
    ARRAY(struct line_cost) lines;
    struct line_cost whole; /* a stack counts once, however many of the lines it has */
    struct interner places; /* an id is an index of `lines`, until they are sorted */
    uint32_t visits;
    bool failed; /* memory ran out */
};

/* The index of a place in `lines`, after adding it if it is new; NO_ID if memory ran out. */
uint32_t line_costs_place(struct line_costs *costs, struct place place);

/* Adds a view's samples. `line_of_frame` has an index of `lines` for each frame, or NO_ID. */
void line_costs_add(struct line_costs *costs, const struct view *view, enum side side,
                    const uint32_t *line_of_frame);

/* On `first_side` or a later one. */
bool line_has_cost(const struct line_cost *line, enum side first_side);

/* Sorts the lines. Keeps those that have a cost, and the declared ones within `context` lines of
 * those; with SIZE_MAX, all declared ones. */
void line_costs_finish(struct line_costs *costs, enum side first_side, size_t context);

void line_costs_release(struct line_costs *costs);

#endif
