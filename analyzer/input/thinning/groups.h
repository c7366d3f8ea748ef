/* The merged events of one kind. */
#ifndef ANALYZER_INPUT_THINNING_GROUPS_H
#define ANALYZER_INPUT_THINNING_GROUPS_H

#include "analyzer/input/thinning/slowest.h"

/* The key of an event that is like no other. */
#define UNIQUE_KEY UINT64_MAX

struct group {
    uint64_t key; /* the same for like events */
    struct event event;
    struct merged_event merged;
    double variances[SUM_KIND_COUNT]; /* `merged` has them too, but only to a float's precision */
    double arrival_variances[SUM_KIND_COUNT];
};

/* Starts zeroed but for the two limits of a group. */
struct groups {
    ARRAY(struct group) list;
    ARRAY(struct keyed_request) requests; /* by group; empty unless requests are kept */
    struct key_index open;                /* the value of a key is its latest group */
    uint32_t max_members;
    int64_t max_value;  /* so that long waits, which explain slow requests, are merged less */
    size_t alone_count; /* of the slowest requests' events */
    uint64_t random;
    bool failed;
};

/* `request` is NULL throughout, or never. */
void groups_add(struct groups *groups, const struct group *group,
                const struct keyed_request *request, const struct slowest *slowest);

/* Makes groups larger until there are at most `spare_count` more than keys. It may shorten the list
 * of the slowest requests. */
void groups_fit(struct groups *groups, size_t spare_count, struct slowest *slowest,
                const struct model *model);

void groups_release(struct groups *groups);

#endif
