#include "analyzer/heap/hprof/stream.h"

#include <stdlib.h>
#include <string.h>

/* Small enough to stay in the CPU's cache. */
#define READ_SIZE ((size_t)256 << 10)

bool hprof_stream_open(struct hprof_stream *stream, struct source *source)
{
    *stream = (struct hprof_stream){.source = source, .buffer = malloc(HPROF_STREAM_WINDOW)};
    return stream->buffer != NULL;
}

void hprof_stream_close(struct hprof_stream *stream)
{
    free(stream->buffer);
    *stream = (struct hprof_stream){0};
}

bool hprof_stream_fill(struct hprof_stream *stream, size_t size)
{
    size_t kept = stream->end - stream->start;
    memmove(stream->buffer, stream->buffer + stream->start, kept);
    stream->buffer_offset += stream->start;
    stream->start = 0;
    size_t wanted = size > READ_SIZE ? size : READ_SIZE;
    stream->end = kept + source_read(stream->source, stream->buffer + kept, wanted - kept);
    return stream->end >= size;
}

bool hprof_stream_jump(struct hprof_stream *stream, uint64_t size)
{
    uint64_t buffered = stream->end - stream->start;
    stream->buffer_offset = hprof_stream_offset(stream) + size;
    stream->start = 0;
    stream->end = 0;
    return source_skip(stream->source, size - buffered);
}
