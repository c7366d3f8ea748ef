/* Compresses protobuf messages into a gzip file in memory, as they are written. */
#ifndef ANALYZER_FORMATS_PPROF_GZIP_WRITER_H
#define ANALYZER_FORMATS_PPROF_GZIP_WRITER_H

#include "base/buffer.h"

#include <protobuf-c/protobuf-c.h>
#include <zlib.h>

/* It must not be moved or copied between its start and its finish. */
struct gzip_writer {
    ProtobufCBuffer input; /* takes the messages; first, so that its callback can find the rest */
    size_t input_size;     /* the bytes taken so far */
    z_stream stream;
    struct buffer pending; /* collects small pieces, as zlib is slow to take them one by one */
    struct buffer output;
};

void gzip_writer_start(struct gzip_writer *writer);

/* Releases the writer and returns the file, which the caller releases. Its `failed` is set if
 * memory ran out at any point. */
struct buffer gzip_writer_finish(struct gzip_writer *writer);

#endif
