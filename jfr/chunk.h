/*
 * One chunk, opened for reading. Chunks share nothing, so each can be read on a thread of its own.
 */
#ifndef JFR_CHUNK_H
#define JFR_CHUNK_H

#include "jfr/header.h"
#include "jfr/metadata.h"
#include "jfr/pool.h"

struct jfr_chunk {
    struct jfr_header header; /* with the clock of the chunk before, if it has none */
    struct jfr_metadata metadata;
    struct jfr_pool *pools;             /* by type position */
    const struct jfr_type *string_type; /* or NULL */
    struct jfr_cursor records;          /* all of them, for jfr_cursor_record */
    double ticks_per_ns;
    bool lost_constants; /* a checkpoint was damaged */
};

/*
 * Reads the chunk's metadata and indexes its pools. A chunk that is not whole is searched for what
 * it has of them, and borrows the rest from `previous`, the chunk before it, which may be NULL.
 * The bytes of both must outlive the chunk. Release it with jfr_chunk_close, which is also
 * harmless after a failure.
 */
enum jfr_status jfr_chunk_open(struct jfr_chunk *chunk, const struct jfr_header *header,
                               const struct jfr_header *previous);

/*
 * The two steps of jfr_chunk_open, for a caller that reads the records on one thread while another
 * indexes the pools. The chunk must be closed even if the second fails, for lack of memory.
 */
enum jfr_status jfr_chunk_open_records(struct jfr_chunk *chunk, const struct jfr_header *header,
                                       const struct jfr_header *previous);
bool jfr_chunk_index_pools(struct jfr_chunk *chunk, const struct jfr_header *header,
                           const struct jfr_header *previous);

/* Returns what jfr_chunk_open would, without the work of indexing the pools. */
enum jfr_status jfr_chunk_check(const struct jfr_header *header, const struct jfr_header *previous);

void jfr_chunk_close(struct jfr_chunk *chunk);

/* Returns when the latest of the chunk's events started, or else when the chunk did. */
int64_t jfr_chunk_last_time_ns(const struct jfr_chunk *chunk);

/* The most that a time span can be, either way: 4 years. */
#define JFR_MAX_SPAN_NS ((int64_t)1 << 57)

/* No chunk starts later: the year 2116. */
#define JFR_LATEST_TIME_NS ((int64_t)1 << 62)

/* Converts the value of a time span's field. */
static inline int64_t jfr_chunk_span_ns(const struct jfr_chunk *chunk,
                                        const struct jfr_field *field, int64_t value)
{
    double ns = field->ns_per_unit ? (double)value * (double)field->ns_per_unit
                                   : (double)value / chunk->ticks_per_ns;

    if (ns > (double)JFR_MAX_SPAN_NS || ns < (double)-JFR_MAX_SPAN_NS) {
        return ns > 0 ? JFR_MAX_SPAN_NS : -JFR_MAX_SPAN_NS;
    }
    return (int64_t)ns;
}

/* Converts the value of a time's field to nanoseconds since the epoch. */
static inline int64_t jfr_chunk_time_ns(const struct jfr_chunk *chunk,
                                        const struct jfr_field *field, int64_t value)
{
    if (field->ns_per_unit) {
        bool is_in_range = value > 0 && value < JFR_LATEST_TIME_NS / field->ns_per_unit;
        return is_in_range ? value * field->ns_per_unit : 0;
    }
    int64_t ticks = (int64_t)((uint64_t)value - (uint64_t)chunk->header.start_ticks);
    return chunk->header.start_ns + jfr_chunk_span_ns(chunk, field, ticks);
}

#endif
