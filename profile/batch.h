/* Collects the records of one batch, in any order, and gives its bytes. */
#ifndef PROFILE_BATCH_H
#define PROFILE_BATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "profile/profile.pb-c.h"
#include "profile/signpost.h"

/* Records of one type lie together, which compresses better. */
enum batch_section {
    BATCH_STRINGS,
    BATCH_MAPPINGS,
    BATCH_FUNCTIONS,
    BATCH_LOCATIONS,
    BATCH_REST,
    BATCH_LASTING_STACKS, /* sites of snapshots and lock waits, which may matter to any window */
    /* These three are the details, which a reader skips if the batch is far from its window. */
    BATCH_IDLE_SAMPLES, /* of threads that did nothing, and so are nearly alike */
    BATCH_SAMPLES,
    BATCH_DETAILED_RECORDS,
    BATCH_ENDING,
    BATCH_SECTION_COUNT,
    BATCH_FIRST_DETAIL = BATCH_IDLE_SAMPLES,
};

/* Starts as all zeroes. */
struct batch {
    struct buffer sections[BATCH_SECTION_COUNT];
    struct signpost signpost; /* once it is finished: its times */
    bool needs_signpost;      /* even if its details are small */
};

/* Adds the fields that are set in `part`. A record is a Profile with that one record in it. */
void batch_add(struct batch *batch, enum batch_section section, const Pprof__Profile *part);

/* The same, faster, for the one field of `part` that lies at `offset`. */
void batch_add_field(struct batch *batch, enum batch_section section, Pprof__Profile part,
                     size_t offset);

/* Adds a Sample whose fields have been packed in two parts. */
void batch_add_packed_sample(struct batch *batch, enum batch_section section,
                             ProtobufCBinaryData first, ProtobufCBinaryData second);

/*
 * Ends the batch, which covers the time from `from_ns` to `to_ns` after the file's start. Its bytes
 * are then those of its sections, in order. Returns false if memory ran out at any point.
 */
bool batch_finish(struct batch *batch, int64_t file_start_ns, int64_t from_ns, int64_t to_ns,
                  Pprof__BatchEnd end);

size_t batch_memory_bytes(const struct batch *batch);

/* Frees the bytes, and leaves an empty batch. */
void batch_clear(struct batch *batch);

#endif
