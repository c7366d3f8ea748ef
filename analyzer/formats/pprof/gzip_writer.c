#include "analyzer/formats/pprof/gzip_writer.h"

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    ZLIB_MEMORY_LEVEL = 8,
    BLOCK_SIZE = 16 * 1024,
};

static void compress_pending(struct gzip_writer *writer, int flush)
{
    z_stream *stream = &writer->stream;
    stream->next_in = writer->pending.bytes.items;
    stream->avail_in = (uInt)writer->pending.bytes.count;
    writer->pending.bytes.count = 0;
    writer->output.failed |= writer->pending.failed;
    for (bool has_more = true; has_more && !writer->output.failed;) {
        uint8_t block[BLOCK_SIZE];
        stream->next_out = block;
        stream->avail_out = sizeof block;
        deflate(stream, flush);
        buffer_add(&writer->output, block, sizeof block - stream->avail_out);
        has_more = stream->avail_out == 0;
    }
    stream->next_out = NULL;
}

static void take(ProtobufCBuffer *input, size_t size, const uint8_t *bytes)
{
    struct gzip_writer *writer = (struct gzip_writer *)input;
    writer->input_size += size;
    buffer_add(&writer->pending, bytes, size);
    if (writer->pending.bytes.count >= BLOCK_SIZE) {
        compress_pending(writer, Z_NO_FLUSH);
    }
}

void gzip_writer_start(struct gzip_writer *writer)
{
    *writer = (struct gzip_writer){.input = {take}};
    writer->output.failed =
        deflateInit2(&writer->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK;
}

struct buffer gzip_writer_finish(struct gzip_writer *writer)
{
    compress_pending(writer, Z_FINISH);
    deflateEnd(&writer->stream);
    buffer_release(&writer->pending);
    return writer->output;
}
