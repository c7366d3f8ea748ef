/* Collects the records of one batch, in any order, and gives its bytes. */
#ifndef PROFILE_BATCH_H
#define PROFILE_BATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "profile/profile.pb-c.h"

/* Records of one type lie together, which compresses better. */
enum batch_section {
    BATCH_STRINGS,
    BATCH_MAPPINGS,
    BATCH_FUNCTIONS,
    BATCH_LOCATIONS,
    BATCH_IDLE_SAMPLES, /* of threads that did nothing, and so are nearly alike */
    BATCH_SAMPLES,
    BATCH_REST,
    BATCH_SECTION_COUNT,
};

/* Starts as all zeroes. */
struct batch {
    struct buffer sections[BATCH_SECTION_COUNT];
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
 * Ends the batch with `duration_ns` and `end`. Its bytes are then those of its sections, in order.
 * Returns false if memory ran out at any point.
 */
bool batch_finish(struct batch *batch, int64_t duration_ns, Pprof__BatchEnd end);

size_t batch_memory_bytes(const struct batch *batch);

/* Frees the bytes, and leaves an empty batch. */
void batch_clear(struct batch *batch);

#endif
