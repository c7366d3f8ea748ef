/* What the finders share. Each looks for one kind of trouble, and is listed in findings.c. */
#ifndef ANALYZER_ENGINE_REPORTS_FINDINGS_FINDING_H
#define ANALYZER_ENGINE_REPORTS_FINDINGS_FINDING_H

#include "analyzer/engine/reports/gc/figures.h"
#include "analyzer/engine/stats/tree.h"

#include <math.h>

struct finding {
    const char *kind; /* NULL if there is nothing to report */
    /* What ranks it: the time that it takes from the application, summed over the threads that
     * lose it. NO_COST for advice, and UNKNOWN_COST for trouble that cannot be put in time. */
    double cost_ns;
    const char *title;
    const char *evidence;
    const char *command; /* that digs further, and its flags, each after a space */
    const char *flags;
};

struct inquiry {
    const struct view *view;
    const struct gc_figures *gc;
    double outside_tlab_percent;
    double seconds;
    double working_threads; /* how many were running or waiting for a lock, on average; from 1 */
    struct arena *arena;
};

#define NOTHING ((struct finding){0})
/* The kind that comes first whatever it has cost so far, as it does not end by itself. */
#define FINDING_DEADLOCK "deadlock"
/* The one command of a finding that is not given the input. */
#define COMMAND_RECORD "record"
#define NO_COST 0.0
#define UNKNOWN_COST NAN

/* The cost of stopping the whole application for this long. */
static inline double cost_of_stop(const struct inquiry *inquiry, double stopped_ns)
{
    return stopped_ns * inquiry->working_threads;
}

static inline struct quantity_text as_time(double nanoseconds)
{
    return quantity_format(nanoseconds, UNIT_NANOSECONDS);
}

static inline struct quantity_text as_size(double bytes)
{
    return quantity_format(bytes, UNIT_BYTES);
}

/* The finding's command as a line for a shell. */
const char *finding_command(const struct view *view, const struct finding *finding,
                            struct arena *arena);

/* Groups a metric, and lets `judge` look at the tree, if it has any samples. */
struct finding judge_groups(const struct inquiry *inquiry, enum metric metric,
                            const struct dimension *const *levels, size_t level_count,
                            struct finding (*judge)(const struct inquiry *inquiry,
                                                    const struct tree *tree));

/* The view with only the samples whose recorded stack has a function that `is_wanted` by its name.
 * If memory runs out, the arena fails. */
struct view view_through_functions(const struct view *view, bool (*is_wanted)(const char *name),
                                   struct arena *arena);

/* The view without the virtual threads that are on no carrier. */
struct view view_without_unmounted(struct view view, struct arena *arena);

typedef struct finding finder(const struct inquiry *inquiry);

/* Memory in use does not say for which request it was allocated, so a selection of requests would
 * hide every leak. This asks `find` about all requests, and says so in the evidence. */
struct finding find_for_any_request(const struct inquiry *inquiry, finder *find);

finder find_gc_overhead, find_long_pause, find_full_gc, find_explicit_gc; /* gc.c */
finder find_outside_tlab, find_live_growth;                               /* memory.c */
finder find_native_growth;                                                /* native_growth.c */
finder find_deadlock, find_contended_lock;                                /* locks.c */
finder find_throttled, find_cpu_starved;                                  /* processors.c */
finder find_lone_thread, find_few_samples;                                /* threads.c */
finder find_warming_up;                                                   /* warming_up.c */
finder find_long_safepoint;                                               /* safepoints.c */
finder find_interpreted;                                                  /* interpreted.c */
finder find_slow_requests;                                                /* requests.c */
finder find_exceptions;                                                   /* exceptions.c */
finder find_pinned, find_stuck_virtual_threads;                           /* virtual_threads.c */

#endif
