/* Reads a source forwards, through a buffer, in pieces of any size. */
#ifndef ANALYZER_HEAP_HPROF_STREAM_H
#define ANALYZER_HEAP_HPROF_STREAM_H

#include "analyzer/input/source.h"

/* The largest piece that can be read at once. The largest possible class record fits. */
#define HPROF_STREAM_WINDOW ((size_t)4 << 20)

struct hprof_stream {
    struct source *source;
    uint8_t *buffer;
    size_t start; /* of the unread bytes in the buffer */
    size_t end;
    uint64_t buffer_offset; /* of the buffer's first byte in the uncompressed data */
};

/* `source` is at its start, and stays the caller's. False if memory ran out. */
bool hprof_stream_open(struct hprof_stream *stream, struct source *source);
void hprof_stream_close(struct hprof_stream *stream);

/* The slow halves of the functions below. */
bool hprof_stream_fill(struct hprof_stream *stream, size_t size);
bool hprof_stream_jump(struct hprof_stream *stream, uint64_t size);

/*
 * The next `size` bytes, valid until the next call, or NULL if the data ends first. `size` is at
 * most HPROF_STREAM_WINDOW.
 */
static inline const uint8_t *hprof_stream_peek(struct hprof_stream *stream, size_t size)
{
    if (stream->end - stream->start < size && !hprof_stream_fill(stream, size)) {
        return NULL;
    }
    return stream->buffer + stream->start;
}

/* As hprof_stream_peek, and moves past the bytes. */
static inline const uint8_t *hprof_stream_take(struct hprof_stream *stream, size_t size)
{
    const uint8_t *bytes = hprof_stream_peek(stream, size);
    if (bytes != NULL) {
        stream->start += size;
    }
    return bytes;
}

/* Moves forwards. Returns false if the data ends first. */
static inline bool hprof_stream_skip(struct hprof_stream *stream, uint64_t size)
{
    if (size > stream->end - stream->start) {
        return hprof_stream_jump(stream, size);
    }
    stream->start += size;
    return true;
}

/* The position in the uncompressed data. */
static inline uint64_t hprof_stream_offset(const struct hprof_stream *stream)
{
    return stream->buffer_offset + stream->start;
}

#endif
