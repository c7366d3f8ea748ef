#include "analyzer/formats/pprof/signposts.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    SEARCH_SIZE = 8 * 1024,
    /* A last signpost is followed only by the batch's ending and gzip's. No batch is as small. */
    MAX_ENDING_SIZE = 40,
};

/* Finds the last signpost between two offsets, and moves `*end` to its start. */
static bool find_last(const struct source *source, uint64_t start, uint64_t *end,
                      struct signpost *signpost)
{
    uint8_t bytes[SEARCH_SIZE];
    while (*end >= start + SIGNPOST_BLOCK_SIZE) {
        size_t size = *end - start < sizeof bytes ? (size_t)(*end - start) : sizeof bytes;
        uint64_t offset = *end - size;
        if (!source_read_stored(source, offset, bytes, size)) {
            return false;
        }
        const uint8_t *found = signpost_find_last(bytes, size, signpost);
        *end = offset + (found ? (uint64_t)(found - bytes) : SIGNPOST_BLOCK_SIZE - 1);
        if (found) {
            return true;
        }
    }
    return false;
}

bool details_leave_out(detail_list *details, struct source *source)
{
    uint64_t start = source_bytes_read(source);
    uint64_t end = source_can_leave_out(source) ? source_file_size(source) : 0;
    for (struct signpost found; find_last(source, start, &end, &found);) {
        if (found.stored_size == 0 || found.stored_size >= end - start ||
            found.size > MAX_SKIPPABLE_BYTES) {
            continue;
        }
        end -= found.stored_size;
        struct source_gap gap = {end, found.stored_size, found.size, found.crc};
        if (!ARRAY_APPEND(details, (struct detail){end, found}) || !source_leave_out(source, gap)) {
            return false;
        }
    }
    return true;
}

bool details_take(detail_list *details, struct wire signpost, struct detail *detail)
{
    bool is_next = details->count > 0 &&
                   signpost_matches(&details->items[details->count - 1].signpost, signpost.next,
                                    (size_t)(signpost.end - signpost.next));
    if (is_next) {
        *detail = details->items[--details->count];
    }
    return is_next;
}

static enum batch_status inflate_detail(const struct signpost *signpost, uint8_t *stored,
                                        uint8_t *bytes)
{
    z_stream stream = {.avail_in = signpost->stored_size, .avail_out = signpost->size};
    stream.next_in = stored;
    stream.next_out = bytes;
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) {
        return BATCH_NO_MEMORY;
    }
    int status = inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    if (status == Z_MEM_ERROR) {
        return BATCH_NO_MEMORY;
    }
    return status == Z_OK && stream.avail_out == 0 &&
                   crc32(0, bytes, signpost->size) == signpost->crc
               ? BATCH_READ
               : BATCH_INVALID;
}

enum batch_status detail_read(const struct detail *detail, const struct source *source,
                              struct buffer *bytes)
{
    const struct signpost *signpost = &detail->signpost;
    uint8_t *stored = malloc(signpost->stored_size);
    uint8_t *room = stored ? buffer_extend(bytes, signpost->size) : NULL;
    enum batch_status status = !stored || bytes->failed ? BATCH_NO_MEMORY : BATCH_INVALID;
    if (room && source_read_stored(source, detail->offset, stored, signpost->stored_size)) {
        status = inflate_detail(signpost, stored, room);
    }
    free(stored);
    return status;
}

bool signpost_at_end(const char *path, struct signpost *signpost)
{
    uint8_t bytes[SIGNPOST_BLOCK_SIZE + MAX_ENDING_SIZE];
    FILE *file = fopen(path, "rbe");
    bool is_found = file && fseek(file, -(long)sizeof bytes, SEEK_END) == 0 &&
                    fread(bytes, sizeof bytes, 1, file) == 1 &&
                    signpost_find_last(bytes, sizeof bytes, signpost);
    if (file) {
        fclose(file);
    }
    return is_found;
}
