/* The places that tracked objects or native blocks come from, and the snapshots that sum them up.
 */
#ifndef AGENT_WRITER_LIVE_SITES_H
#define AGENT_WRITER_LIVE_SITES_H

#include "agent/writer/recording.h"

struct live_site {
    struct stack *stack;
    size_t tracked; /* a site is dropped once no object refers to it */
    uint32_t file_number;
    uint32_t id;

    /* For the snapshot that is being taken. */
    uint32_t samples;
    uint64_t objects;
    uint64_t bytes;
    double byte_milliseconds;
    double variance; /* of `bytes` */
};

/* Starts as all zeroes, but for `kind`. */
struct live_sites {
    enum event_kind kind;
    struct table table;
    struct account account;
    size_t stack_bytes;       /* of the stacks that the sites hold */
    uint32_t file_number;     /* of the last snapshot */
    int64_t next_snapshot_ns; /* a snapshot lists every site, so one of many is taken less often */
};

struct live_site *live_sites_get(struct live_sites *sites, struct stack *stack, const char *class,
                                 size_t class_length, const char *thread);

/* Whether one of the sites has this stack. */
bool live_sites_hold(const struct live_sites *sites, const struct stack *stack);

/* Adds a sample, which stands for `count` things of `size` bytes, to the next snapshot. */
void live_site_add(struct live_site *site, uint64_t size, uint64_t count, int64_t age_ns);

void live_sites_drop_unused(struct live_sites *sites);

/* Writes the sums as a snapshot, and resets them. */
void live_sites_write(struct live_sites *sites, struct recording *recording, int64_t time_ns,
                      bool as_samples_too);

#endif
