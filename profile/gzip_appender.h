/*
 * Grows a file that is one complete gzip member after every write: each write replaces the previous
 * ending with more data and a new ending.
 */
#ifndef PROFILE_GZIP_APPENDER_H
#define PROFILE_GZIP_APPENDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "profile/batch.h"

struct gzip_appender;

/* Will write to the empty file `file`, which stays the caller's. Returns NULL without memory. */
struct gzip_appender *gzip_appender_create(int file);

/* Compresses a finished batch into the backlog. Returns false without memory, and from then on. */
bool gzip_appender_add(struct gzip_appender *appender, const struct batch *batch);

/*
 * Writes the whole backlog and returns 0. Or returns an errno, keeps the backlog for the next call,
 * and leaves the file as it was. Passing RLIMIT_FSIZE gives EFBIG, and no signal.
 */
int gzip_appender_write(struct gzip_appender *appender);

/* Compressed bytes that are not in the file yet. */
size_t gzip_appender_backlog(const struct gzip_appender *appender);

/* The file's size after the last successful write. */
int64_t gzip_appender_file_size(const struct gzip_appender *appender);

size_t gzip_appender_memory_bytes(const struct gzip_appender *appender);

/* Whether an appender wrote the file, told by the comment in its header. */
bool gzip_appender_wrote(int file);

void gzip_appender_destroy(struct gzip_appender *appender);

#endif
