/* The content of one file, decompressed if it is gzipped. */
#ifndef ANALYZER_INPUT_SOURCE_H
#define ANALYZER_INPUT_SOURCE_H

#include "analyzer/input/progress.h"
#include "analyzer/input/source_parts.h"
#include "base/error.h"

#include <stddef.h>

struct source;

struct bytes {
    const uint8_t *data;
    size_t size;
};

#define SOURCE_IS_EMPTY "the file is empty"

/* Opens a file or a pipe; NULL on failure, and for an empty file. `path` must outlive the
 * source. A file that grows is read up to the size that it has now. */
struct source *source_open(const char *path, struct error *error);

/* As source_open, for a descriptor at its start, which the source takes over even on failure. */
struct source *source_from_descriptor(const char *path, int descriptor, struct error *error);

/* As source_open. The source takes the stream over even on failure. */
struct source *source_from_stream(const char *path, struct source_stream stream,
                                  struct error *error);

/* A source over a copy of the bytes, for tests and fuzzers. */
struct source *source_from_bytes(const char *path, struct bytes bytes, struct error *error);

void source_close(struct source *source);

/* Reading then moves `progress` from `done_before` on, by the bytes read of the file. */
void source_report_to(struct source *source, struct progress *progress, uint64_t done_before);

const char *source_path(const struct source *source);

/* The size of the file as it is stored; 0 for a pipe. */
uint64_t source_file_size(const struct source *source);

/* The start of the content, at most SOURCE_HEAD_SIZE bytes and followed by a zero byte. Reading
 * still starts at byte 0. */
struct bytes source_head(const struct source *source);

/* Reads the next bytes. Returns less than `size` only at the end, or where damage starts. */
size_t source_read(struct source *source, void *buffer, size_t size);

/* Moves past the next bytes. False if the content ends first. */
bool source_skip(struct source *source, uint64_t size);

/* Whether it is a gzipped regular file. */
bool source_can_leave_out(const struct source *source);

/* Makes reading step over a gap. Gaps are given from the file's end backwards, and lie beyond
 * source_bytes_read. False if memory ran out. */
bool source_leave_out(struct source *source, struct source_gap gap);

/* Copies bytes of a regular file as it is stored. Any thread may call it. */
bool source_read_stored(const struct source *source, uint64_t offset, void *buffer, size_t size);

/* Makes reading start again at byte 0. False for a pipe. */
bool source_rewind(struct source *source);

/* Fails if what was read so far is over 64 MB, and over 200 times its compressed size. */
bool source_check_expansion(const struct source *source, struct error *error);

/* The same for sizes that are known beforehand. */
bool source_check_ratio(const char *path, double expanded_size, uint64_t stored_size,
                        struct error *error);

/* The whole content, valid until the source is closed; instead of source_read. A plain file is
 * mapped. Anything else is read into memory, and refused if it expands past `limit` bytes, or by
 * source_check_expansion. */
bool source_contents(struct source *source, size_t limit, struct bytes *contents,
                     struct error *error);

/* What source_contents gave, once the caller has taken it over from the source. */
struct kept_contents {
    struct bytes bytes;
    bool is_mapped;
};

/* After source_contents: the content outlives the source, until kept_contents_release. */
struct kept_contents source_keep_contents(struct source *source);
void kept_contents_release(struct kept_contents *contents);

/* Why the content ended early or cannot be trusted, as in "its gzip stream is cut off"; or NULL. */
const char *source_damage(const struct source *source);

/* How much of the file itself, and not of its content, has been read. */
uint64_t source_bytes_read(const struct source *source);

/* Whether the file has grown since it was opened. */
bool source_has_grown(const struct source *source);

#endif
