/* What the files that make up a source share. */
#ifndef ANALYZER_INPUT_SOURCE_STATE_H
#define ANALYZER_INPUT_SOURCE_STATE_H

#include "analyzer/input/progress.h"
#include "analyzer/input/source_parts.h"
#include "base/array.h"
#include "base/error.h"

#include <zlib.h>

enum {
    RAW_SIZE = 128 * 1024,
    STEP_SIZE = 1024 * 1024, /* between two reports of progress */
    /* An empty final block, the checksum and the length. */
    GZIP_ENDING_SIZE = 10,
};

/* zlib's gzread is not used, as it drops what it decoded in the call that meets damage. */
struct source {
    const char *path;
    int descriptor;             /* or -1 */
    struct source_stream other; /* in its place */
    bool is_regular;
    uint64_t file_size;
    uint64_t file_offset;
    uint64_t inflated_size;
    bool is_gzipped;
    bool has_ended;
    bool is_out_of_memory; /* zlib allocates its window while it inflates the head */
    const char *damage;
    z_stream stream; /* its next_in and avail_in are the unused part of `raw`, gzipped or not */
    ARRAY(struct source_gap) gaps; /* the next one is last */
    bool checks_crc;               /* in zlib's place, which knows nothing of the gaps */
    uLong crc;
    uint64_t mark_offset;     /* where source_mark.h wants a mark, or 0 */
    struct source_mark *mark; /* once reading has passed that */
    struct progress *progress;
    uint64_t done_before;
    void *mapping;
    ARRAY(uint8_t) expanded;
    size_t head_size;
    size_t head_offset;
    uint8_t head[SOURCE_HEAD_SIZE + 1];
    uint8_t raw[RAW_SIZE];
};

/* Called when the inflater has used all bytes up to `mark_offset`. */
void source_set_mark(struct source *source);
void source_drop_mark(struct source *source);

struct source *source_open_path(const char *path, bool wants_mark, struct error *error);

#endif
