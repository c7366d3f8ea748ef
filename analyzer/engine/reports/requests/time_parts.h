/* Breaks the time of a group of requests down by cause and line. docs/requests.md has the method.
 */
#ifndef ANALYZER_ENGINE_REPORTS_REQUESTS_TIME_PARTS_H
#define ANALYZER_ENGINE_REPORTS_REQUESTS_TIME_PARTS_H

#include "analyzer/engine/select/cursor.h"

/* A mean for one request, and the variance of that estimate. */
struct mean_time {
    double ns;
    double variance;
};

/* Some requests, of which those that were sampled have a record. */
struct request_group {
    double count; /* of all of them */
    double length_ns;
    struct mean_time cpu; /* from the threads' counters; NAN to go by the CPU samples */
    struct mean_time gc;
};

struct time_part {
    uint32_t group;
    enum cause cause;
    const char *name; /* the line of own code, or NULL */
    struct frame_reference frame;
    struct mean_time time;
};

struct time_parts {
    struct time_part *items; /* by group, and in each by falling time */
    size_t count;
};

/* For sorting parts: by cause and line; and by falling time, with ties in that order. */
int time_parts_by_line(const void *left_pointer, const void *right_pointer);
int time_parts_by_time(const void *left, const void *right);

/* `group_of` gives, for the id of each request, the index of its group plus one, or 0. A group's
 * parts add up to its length, so all of its samples count, whatever the view's filters. The result
 * lives in the arena. */
struct time_parts time_parts_of(const struct view *view, const uint32_t *group_of,
                                const struct request_group *groups, size_t group_count,
                                struct arena *arena);

/* How long GC pauses stopped the request; NAN if the input cannot say. */
double request_gc_ns(const struct view *view, const struct record *request);

/* "148 ms for a lock at Audit.write:41, 51 ms of CPU (30 ms of it at Shop.pay:7)": the largest
 * causes of these parts, each with its main line. The parts are sorted by falling time. */
const char *time_parts_text(const struct time_part *parts, size_t count, struct arena *arena);

#endif
