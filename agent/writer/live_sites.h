/* The places that tracked objects come from, and the snapshots that sum them up. */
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
};

/* Starts as all zeroes. */
struct live_sites {
    struct table table;
    struct account account;
    size_t stack_bytes; /* of the stacks that the sites hold */
    uint32_t last_id;
};

struct live_site *live_sites_get(struct live_sites *sites, struct stack *stack, const char *class,
                                 size_t class_length, const char *thread);

void live_sites_drop_unused(struct live_sites *sites);

/* Writes the sums as a snapshot, and resets them. Returns the number of sites in it. */
size_t live_sites_write(struct live_sites *sites, struct recording *recording, int64_t time_ns,
                        bool as_samples_too);

#endif
