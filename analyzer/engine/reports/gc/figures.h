/* The figures of a window's collections, as GCViewer defines them. */
#ifndef ANALYZER_ENGINE_REPORTS_GC_FIGURES_H
#define ANALYZER_ENGINE_REPORTS_GC_FIGURES_H

#include "analyzer/engine/reports/gc/safepoints.h"

#define ALL_PAUSE_KINDS (~0U)

/* Copies of some of a model's pauses, in the order of time. */
struct pause_list {
    struct gc_pause *items;
    size_t count;
};

/* Times are nanoseconds and sizes bytes. Whatever the input does not give is NAN. */
struct pause_figures {
    double count;
    double total;
    double min;
    double mean;
    double deviation;
    double p50;
    double p90;
    double p95;
    double p99;
    double max;
    double mean_interval;
    double min_interval;
    double max_interval;
    double max_time_to_safepoint;
};

struct heap_figures {
    double freed;
    double mean_freed;
    double freed_per_paused_second;
    double promoted;
    double mean_promoted;
    double mean_after;
    double max_after;
    double after_slope;   /* per second */
    double mean_increase; /* of the heap in use, from after one collection to after the next */
    double max_before;
    double max_young;
    double max_old;
    double max_committed;
    double max_young_committed;
    double max_old_committed;
};

struct gc_figures {
    struct pause_figures pauses;
    struct heap_figures heap;
    struct heap_figures full;  /* of Full collections alone */
    struct heap_figures other; /* of all other collections */
    struct heap_figures cycle; /* of concurrent cycles' pauses alone */
    double full_count;
    double full_time;
    double duration;
    double throughput_percent;
    double allocated_per_second;
    double promoted_per_second;
    double freed_per_second;
    double mean_initiating_percent; /* of the old generation or heap, when a marking cycle starts */
    double max_initiating_percent;
    double concurrent_time;
    struct safepoint_figures safepoints;
    double paused_time;  /* for collections, as far as they lie in the window */
    double stopped_time; /* for any reason; NAN if only collections are known */
    double stopped_percent;
};

/* Whether the input would show a pause if there had been one. */
bool gc_is_recorded(const struct model *model);

/* The pauses that start in the window, in the arena. */
struct pause_list gc_pauses(const struct view *view, struct arena *arena);

/* The lengths of the pauses in rising order, in the arena; NULL if memory ran out. */
const double *gc_sorted_lengths(struct pause_list pauses, struct arena *arena);

/* The nearest-rank percentile of sorted numbers; NAN if there are none. */
double percentile_of(const double *sorted, size_t count, double percent);

struct pause_figures gc_measure_pauses(struct pause_list pauses, struct arena *arena);

/* `kinds` has a bit for each pause_kind to count. */
struct heap_figures gc_measure_heap(struct pause_list pauses, unsigned kinds);

struct gc_figures gc_measure(const struct view *view, struct arena *arena);

/* "Young", "Full", or a log's finer name such as "Remark". */
const char *gc_pause_name(const struct model *model, const struct gc_pause *pause);

#endif
