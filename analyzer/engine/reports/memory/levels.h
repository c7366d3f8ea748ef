/* The levels of one JVM's memory in a window. They are of the whole JVM, whatever is selected. */
#ifndef ANALYZER_ENGINE_REPORTS_MEMORY_LEVELS_H
#define ANALYZER_ENGINE_REPORTS_MEMORY_LEVELS_H

#include "analyzer/engine/select/view.h"
#include "profile/memory_parts.h"

/* What is left of the resident size follows the parts that are recorded. */
enum {
    PART_UNEXPLAINED = PART_COUNT,
    LEVEL_PART_COUNT
};

/* Readings in bytes, sorted by time. */
struct level {
    const char *name;
    struct gauge *readings;
    size_t count; /* 0 if it is not known */
};

struct memory_levels {
    size_t jvm_count; /* that have readings in the window */
    uint32_t process; /* of those, the one that grew most outside its heap */
    bool parts_are_committed;
    struct level resident, swap, cgroup_used, host_available, heap_committed, malloc_free_age;
    double limit_bytes; /* the cgroup's; NAN if there is none */
    struct level parts[LEVEL_PART_COUNT];
    struct level *categories; /* of Native Memory Tracking */
    size_t category_count;
};

/* All of it lives in the arena. */
struct memory_levels memory_levels_of(const struct view *view, struct arena *arena);

/* A level at the window's very end is in it, as it is what its last second led to. */
bool level_is_in_window(const struct view *view, const struct gauge *gauge);

/* These give NAN without readings. */
double level_first(struct level level);
double level_last(struct level level);
double level_peak(struct level level);

/* From the first reading to the last; 0 without readings. */
double level_rise(struct level level);

/* The slope of a least-squares line through the readings, or NAN if there are not two. */
double level_bytes_per_second(struct level level);

/* The readings from this time on. */
struct level level_since(struct level level, int64_t time_ns);

/* The share of the last resident size that is in a part, or NAN. */
double memory_explained_percent(const struct memory_levels *levels);

#endif
