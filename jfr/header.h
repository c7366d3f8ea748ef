/* Splits a file into chunks, by their headers. */
#ifndef JFR_HEADER_H
#define JFR_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "jfr/status.h"

struct jfr_header {
    const uint8_t *bytes; /* the chunk, with its header */
    size_t size;          /* of what the file has of it */
    bool is_whole;        /* finished by its writer, and not cut off */
    uint64_t last_checkpoint_offset;
    uint64_t metadata_offset;
    int64_t start_ns; /* since the epoch; 0 in an unfinished chunk of JDK 11 or older */
    int64_t duration_ns;
    int64_t start_ticks;
    int64_t ticks_per_second;
};

/* Whether the bytes start as a Flight Recorder file of any version does. */
bool jfr_has_magic(const uint8_t *bytes, size_t size);

/*
 * Reads the header at the start of `bytes`. The next chunk, if there is one, is header->size bytes
 * on: a chunk that is not whole reaches to the next header, or to the end.
 */
enum jfr_status jfr_header_read(struct jfr_header *header, const uint8_t *bytes, size_t size);

/* Whether `header` goes on from where `previous` ended, in the same JVM. */
bool jfr_header_continues(const struct jfr_header *header, const struct jfr_header *previous);

#endif
