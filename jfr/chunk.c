#include "jfr/chunk.h"

#include <stdlib.h>

static struct jfr_cursor records_from(const struct jfr_header *header, uint64_t offset)
{
    const uint8_t *end = header->bytes + header->size;
    bool is_inside = offset >= JFR_HEADER_SIZE && offset < header->size;

    return (struct jfr_cursor){.next = is_inside ? header->bytes + offset : end, .end = end};
}

static bool record_at(const struct jfr_header *header, uint64_t offset, uint64_t wanted_id,
                      struct jfr_cursor *body)
{
    struct jfr_cursor records = records_from(header, offset);
    uint64_t id;

    return jfr_cursor_record(&records, &id, body) && id == wanted_id;
}

/* Metadata is written again whenever a type is added, so the last one has them all. */
static bool find_metadata(const struct jfr_header *header, struct jfr_cursor *metadata)
{
    if (header->is_whole && record_at(header, header->metadata_offset, JFR_METADATA_ID, metadata)) {
        return true;
    }
    struct jfr_cursor records = records_from(header, JFR_HEADER_SIZE);
    struct jfr_cursor body;
    uint64_t id;
    bool found = false;
    while (jfr_cursor_record(&records, &id, &body)) {
        if (id == JFR_METADATA_ID) {
            *metadata = body;
            found = true;
        }
    }
    return found;
}

static bool add_checkpoint(struct jfr_chunk *chunk, struct jfr_cursor body)
{
    bool has_memory = jfr_pools_add(chunk->pools, &chunk->metadata, &body);

    chunk->lost_constants |= body.failed;
    return has_memory;
}

/*
 * Each checkpoint says how far back the one before it is, so that the events between them need not
 * be touched. Sets `is_complete` if the chain led to the first one.
 */
static bool follow_checkpoints(struct jfr_chunk *chunk, const struct jfr_header *header,
                               bool *is_complete)
{
    const size_t integers_before_distance = 2; /* start time, duration */
    struct jfr_header unread = *header;
    uint64_t offset = header->last_checkpoint_offset;
    struct jfr_cursor body;

    *is_complete = false;
    while (!*is_complete && record_at(&unread, offset, JFR_CHECKPOINT_ID, &body)) {
        if (!add_checkpoint(chunk, body)) {
            return false;
        }
        jfr_cursor_skip_integers(&body, integers_before_distance);
        uint64_t distance = jfr_cursor_integer(&body);
        *is_complete = distance == 0;
        unread.size = offset;
        offset += distance;
    }
    return true;
}

static bool search_checkpoints(struct jfr_chunk *chunk, const struct jfr_header *header)
{
    struct jfr_cursor records = records_from(header, JFR_HEADER_SIZE);
    struct jfr_cursor body;
    uint64_t id;

    while (jfr_cursor_record(&records, &id, &body)) {
        if (id == JFR_CHECKPOINT_ID && !add_checkpoint(chunk, body)) {
            return false;
        }
    }
    /* What is left is the start of a record that was cut off. */
    jfr_cursor_integer(&records);
    return jfr_cursor_integer(&records) != JFR_CHECKPOINT_ID || add_checkpoint(chunk, records);
}

static bool read_checkpoints(struct jfr_chunk *chunk, const struct jfr_header *header)
{
    bool is_complete = false;

    if (header->is_whole && !follow_checkpoints(chunk, header, &is_complete)) {
        return false;
    }
    return is_complete || search_checkpoints(chunk, header);
}

static enum jfr_status set_clock(struct jfr_chunk *chunk, const struct jfr_header *lender)
{
    struct jfr_header *header = &chunk->header;

    if (header->start_ns == 0 && lender) {
        header->start_ns = lender->start_ns;
        header->start_ticks = lender->start_ticks;
    }
    if (header->ticks_per_second == 0 || header->start_ns > JFR_LATEST_TIME_NS ||
        header->duration_ns > JFR_MAX_SPAN_NS) {
        return JFR_NO_CLOCK;
    }
    chunk->ticks_per_ns = (double)header->ticks_per_second / NS_PER_SECOND;
    return JFR_OK;
}

static const struct jfr_header *lender_of(const struct jfr_header *header,
                                          const struct jfr_header *previous)
{
    return !header->is_whole && previous && jfr_header_continues(header, previous) ? previous
                                                                                   : NULL;
}

static enum jfr_status open_metadata(struct jfr_chunk *chunk, const struct jfr_header *header,
                                     const struct jfr_header *lender)
{
    struct jfr_cursor metadata;

    *chunk = (struct jfr_chunk){.header = *header};
    chunk->records = records_from(header, JFR_HEADER_SIZE);
    if (!find_metadata(header, &metadata) && !(lender && find_metadata(lender, &metadata))) {
        return JFR_NO_METADATA;
    }
    enum jfr_status status = set_clock(chunk, lender);
    return status == JFR_OK ? jfr_metadata_read(&chunk->metadata, metadata) : status;
}

enum jfr_status jfr_chunk_check(const struct jfr_header *header, const struct jfr_header *previous)
{
    struct jfr_chunk chunk;
    enum jfr_status status = jfr_chunk_open_records(&chunk, header, previous);

    jfr_chunk_close(&chunk);
    return status;
}

enum jfr_status jfr_chunk_open_records(struct jfr_chunk *chunk, const struct jfr_header *header,
                                       const struct jfr_header *previous)
{
    return open_metadata(chunk, header, lender_of(header, previous));
}

bool jfr_chunk_index_pools(struct jfr_chunk *chunk, const struct jfr_header *header,
                           const struct jfr_header *previous)
{
    const struct jfr_header *lender = lender_of(header, previous);

    chunk->string_type = jfr_metadata_type(&chunk->metadata, "java.lang.String");
    chunk->pools = calloc(chunk->metadata.type_count + 1, sizeof(*chunk->pools));
    return chunk->pools && read_checkpoints(chunk, header) &&
           (!lender || read_checkpoints(chunk, lender));
}

enum jfr_status jfr_chunk_open(struct jfr_chunk *chunk, const struct jfr_header *header,
                               const struct jfr_header *previous)
{
    enum jfr_status status = jfr_chunk_open_records(chunk, header, previous);

    if (status == JFR_OK && !jfr_chunk_index_pools(chunk, header, previous)) {
        jfr_chunk_close(chunk);
        return JFR_NO_MEMORY;
    }
    return status;
}

void jfr_chunk_close(struct jfr_chunk *chunk)
{
    for (size_t i = 0; chunk->pools && i < chunk->metadata.type_count; i++) {
        jfr_pool_release(&chunk->pools[i]);
    }
    free(chunk->pools);
    chunk->pools = NULL;
    jfr_metadata_release(&chunk->metadata);
}

int64_t jfr_chunk_last_time_ns(const struct jfr_chunk *chunk)
{
    struct jfr_cursor records = chunk->records;
    int64_t last_ns = chunk->header.start_ns;
    struct jfr_cursor body;
    uint64_t id;

    while (jfr_cursor_record(&records, &id, &body)) {
        const struct jfr_type *type = jfr_metadata_type_of_id(&chunk->metadata, id);
        if (id > JFR_CHECKPOINT_ID && type && type->field_count > 0 &&
            !type->fields[0].ns_per_unit) {
            int64_t ticks = (int64_t)jfr_cursor_integer(&body);
            int64_t time_ns = jfr_chunk_time_ns(chunk, &type->fields[0], ticks);
            last_ns = time_ns > last_ns ? time_ns : last_ns;
        }
    }
    return last_ns;
}
