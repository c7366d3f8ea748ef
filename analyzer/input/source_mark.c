#include "analyzer/input/source_mark.h"

#include "analyzer/input/source_state.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COMPARED_SIZE = 256,
    /* zlib's `data_type` between two blocks, with no bits left over. */
    BETWEEN_BLOCKS = 128,
};

struct source_mark {
    z_stream stream;
    uint64_t offset;
    uint64_t inflated_size;
    bool checks_crc;
    uLong crc;
    uint8_t last_bytes[COMPARED_SIZE];
};

struct source *source_open_marking(const char *path, struct error *error)
{
    return source_open_path(path, true, error);
}

/* `bytes` starts zeroed. */
static bool read_bytes_before(const struct source *source, uint64_t offset, uint8_t *bytes)
{
    size_t size = offset < COMPARED_SIZE ? (size_t)offset : COMPARED_SIZE;
    return source_read_stored(source, offset - size, bytes, size);
}

/* Without memory there is no mark, and the file is read anew. */
void source_set_mark(struct source *source)
{
    if (source->mark || source->stream.data_type != BETWEEN_BLOCKS) {
        return;
    }
    struct source_mark *mark = calloc(1, sizeof *mark);
    if (!mark || !read_bytes_before(source, source->file_offset, mark->last_bytes) ||
        inflateCopy(&mark->stream, &source->stream) != Z_OK) {
        free(mark);
        return;
    }
    mark->offset = source->file_offset;
    mark->inflated_size = source->inflated_size;
    mark->checks_crc = source->checks_crc;
    mark->crc = source->crc;
    source->mark = mark;
}

struct source_mark *source_take_mark(struct source *source, size_t unused_size)
{
    struct source_mark *mark = source->mark;
    size_t unread_size = source->head_size - source->head_offset;
    if (!mark || mark->inflated_size + unused_size + unread_size != source->inflated_size) {
        return NULL;
    }
    source->mark = NULL;
    return mark;
}

static bool move_to_mark(struct source *source, struct source_mark *mark)
{
    struct stat status;
    uint8_t last_bytes[COMPARED_SIZE] = {0};
    if (fstat(source->descriptor, &status) != 0 ||
        (uint64_t)status.st_size <= mark->offset + GZIP_ENDING_SIZE ||
        !read_bytes_before(source, mark->offset, last_bytes) ||
        memcmp(last_bytes, mark->last_bytes, COMPARED_SIZE) != 0 ||
        lseek(source->descriptor, (off_t)mark->offset, SEEK_SET) < 0 ||
        inflateCopy(&source->stream, &mark->stream) != Z_OK) {
        return false;
    }
    source->stream.next_in = source->raw;
    source->is_regular = source->is_gzipped = true;
    source->file_size = (uint64_t)status.st_size;
    source->file_offset = mark->offset;
    source->mark_offset = source->file_size - GZIP_ENDING_SIZE;
    source->inflated_size = mark->inflated_size;
    source->checks_crc = mark->checks_crc;
    source->crc = mark->crc;
    return true;
}

struct source *source_resume(const char *path, struct source_mark *mark)
{
    struct source *source = calloc(1, sizeof *source);
    if (!source) {
        return NULL;
    }
    source->path = path;
    source->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0) {
        free(source);
        return NULL;
    }
    if (!move_to_mark(source, mark)) {
        source_close(source);
        return NULL;
    }
    return source;
}

void source_drop_mark(struct source *source)
{
    source_mark_destroy(source->mark);
    source->mark = NULL;
}

void source_mark_destroy(struct source_mark *mark)
{
    if (mark) {
        inflateEnd(&mark->stream);
        free(mark);
    }
}
