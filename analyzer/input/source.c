#include "analyzer/input/source.h"

#include "analyzer/input/source_state.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
};

static const uint8_t GZIP_MAGIC[] = {0x1f, 0x8b};

static size_t smaller(size_t first, uint64_t second)
{
    return first < second ? first : (size_t)second;
}

/* Steps over a gap that starts here, and returns where the bytes that are to be read end. */
static uint64_t reach_of_reading(struct source *source)
{
    for (; source->gaps.count > 0; source->gaps.count--) {
        const struct source_gap *gap = &source->gaps.items[source->gaps.count - 1];
        if (gap->offset > source->file_offset) {
            return gap->offset;
        }
        source->crc = crc32_combine(source->crc, gap->crc, gap->size);
        source->file_offset += gap->stored_size;
        lseek(source->descriptor, (off_t)source->file_offset, SEEK_SET);
    }
    return source->file_offset < source->mark_offset ? source->mark_offset : source->file_size;
}

static size_t read_file(struct source *source, uint8_t *buffer, size_t size)
{
    if (source->is_regular) {
        uint64_t end = reach_of_reading(source);
        size = smaller(size, end - source->file_offset);
    }
    if (source->other.read) {
        size = source->other.read(source->other.context, buffer, size, &source->damage);
        source->file_offset += size;
        return size;
    }
    ssize_t count = TEMP_FAILURE_RETRY(read(source->descriptor, buffer, size));
    if (count < 0) {
        source->damage = strerror(errno);
        return 0;
    }
    source->file_offset += (size_t)count;
    progress_update(source->progress, source->done_before + source->file_offset);
    return (size_t)count;
}

/* Whether `needed` unused bytes could be had. */
static bool fill_raw(struct source *source, size_t needed)
{
    z_stream *stream = &source->stream;
    while (stream->avail_in < needed) {
        memmove(source->raw, stream->next_in, stream->avail_in);
        stream->next_in = source->raw;
        size_t count =
            read_file(source, source->raw + stream->avail_in, RAW_SIZE - stream->avail_in);
        if (count == 0) {
            return false;
        }
        stream->avail_in += (uInt)count;
    }
    return true;
}

static bool is_at_gzip_member(struct source *source)
{
    return fill_raw(source, sizeof GZIP_MAGIC) &&
           memcmp(source->stream.next_in, GZIP_MAGIC, sizeof GZIP_MAGIC) == 0;
}

/* Takes in what zlib just inflated, and holds a member's end against its trailer. */
static int check_crc(struct source *source, const uint8_t *inflated, int status)
{
    const z_stream *stream = &source->stream;
    source->crc = crc32(source->crc, inflated, (uInt)(stream->next_out - inflated));
    if (status != Z_STREAM_END) {
        return status;
    }
    uint32_t trailer[2];
    uint64_t end = source->file_offset - stream->avail_in;
    bool is_right = source_read_stored(source, end - sizeof trailer, trailer, sizeof trailer) &&
                    le32toh(trailer[0]) == source->crc;
    source->crc = 0;
    return is_right ? status : Z_DATA_ERROR;
}

static size_t inflate_some(struct source *source, uint8_t *buffer, size_t size)
{
    z_stream *stream = &source->stream;
    fill_raw(source, 1);
    stream->next_out = buffer;
    stream->avail_out = (uInt)size;
    int status = inflate(stream, Z_NO_FLUSH);
    status = source->checks_crc ? check_crc(source, buffer, status) : status;
    if (status == Z_STREAM_END) {
        source->has_ended = !is_at_gzip_member(source) || inflateReset(stream) != Z_OK;
    } else if (status != Z_OK) {
        source->has_ended = true;
        source->is_out_of_memory = status == Z_MEM_ERROR;
        if (!source->damage) {
            source->damage =
                status == Z_BUF_ERROR ? "its gzip stream is cut off" : "its gzip stream is damaged";
        }
    }
    source->inflated_size += size - stream->avail_out;
    if (status == Z_OK && stream->avail_in == 0 && source->file_offset == source->mark_offset) {
        source_set_mark(source);
    }
    return size - stream->avail_out;
}

static size_t copy_some(struct source *source, uint8_t *buffer, size_t size)
{
    z_stream *stream = &source->stream;
    size_t count = smaller(size, stream->avail_in);
    if (count > 0) {
        memcpy(buffer, stream->next_in, count);
        stream->next_in += count;
        stream->avail_in -= (uInt)count;
    } else {
        count = read_file(source, buffer, size);
        source->has_ended = count == 0;
    }
    return count;
}

static size_t read_content(struct source *source, uint8_t *buffer, size_t size)
{
    size_t done = 0;
    while (done < size && !source->has_ended) {
        size_t step = smaller(size - done, STEP_SIZE);
        done += source->is_gzipped ? inflate_some(source, buffer + done, step)
                                   : copy_some(source, buffer + done, step);
    }
    return done;
}

static bool read_head(struct source *source, bool wants_mark, struct error *error)
{
    struct stat status = {0};
    if (source->descriptor >= 0 && fstat(source->descriptor, &status) != 0) {
        return error_from_errno(error, source->path, "read it");
    }
    source->is_regular = S_ISREG(status.st_mode);
    source->file_size = (uint64_t)status.st_size;
    if (wants_mark && source->is_regular && source->file_size > GZIP_ENDING_SIZE) {
        source->mark_offset = source->file_size - GZIP_ENDING_SIZE;
    }
    source->stream.next_in = source->raw;
    if (is_at_gzip_member(source)) {
        if (inflateInit2(&source->stream, GZIP_WINDOW_BITS) != Z_OK) {
            return error_out_of_memory(error);
        }
        source->is_gzipped = true;
    }
    source->head_size = read_content(source, source->head, SOURCE_HEAD_SIZE);
    if (source->is_out_of_memory) {
        return error_out_of_memory(error);
    }
    if (source->head_size == 0 && source->damage) {
        return error_set(error, source->path, "cannot read it: %s", source->damage);
    }
    return source->head_size > 0 || error_set(error, source->path, SOURCE_IS_EMPTY);
}

static void close_bytes(int descriptor, struct source_stream other)
{
    if (other.close) {
        other.close(other.context);
    } else {
        close(descriptor);
    }
}

static struct source *source_create(const char *path, int descriptor, struct source_stream other,
                                    bool wants_mark, struct error *error)
{
    struct source *source = calloc(1, sizeof *source);
    if (!source) {
        close_bytes(descriptor, other);
        error_out_of_memory(error);
        return NULL;
    }
    source->path = path;
    source->descriptor = descriptor;
    source->other = other;
    if (!read_head(source, wants_mark, error)) {
        source_close(source);
        return NULL;
    }
    return source;
}

struct source *source_from_descriptor(const char *path, int descriptor, struct error *error)
{
    return source_create(path, descriptor, (struct source_stream){0}, false, error);
}

struct source *source_from_stream(const char *path, struct source_stream stream,
                                  struct error *error)
{
    return source_create(path, -1, stream, false, error);
}

struct source *source_open_path(const char *path, bool wants_mark, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_from_errno(error, path, "open it");
        return NULL;
    }
    return source_create(path, descriptor, (struct source_stream){0}, wants_mark, error);
}

struct source *source_open(const char *path, struct error *error)
{
    return source_open_path(path, false, error);
}

struct source *source_from_bytes(const char *path, struct bytes bytes, struct error *error)
{
    int descriptor = memfd_create("source", MFD_CLOEXEC);
    if (descriptor >= 0 && pwrite(descriptor, bytes.data, bytes.size, 0) == (ssize_t)bytes.size) {
        return source_from_descriptor(path, descriptor, error);
    }
    error_from_errno(error, path, "copy it");
    if (descriptor >= 0) {
        close(descriptor);
    }
    return NULL;
}

void source_close(struct source *source)
{
    if (!source) {
        return;
    }
    if (source->is_gzipped) {
        inflateEnd(&source->stream);
    }
    if (source->mapping) {
        munmap(source->mapping, source->file_size);
    }
    close_bytes(source->descriptor, source->other);
    source_drop_mark(source);
    free(source->gaps.items);
    free(source->expanded.items);
    free(source);
}

void source_report_to(struct source *source, struct progress *progress, uint64_t done_before)
{
    source->progress = progress;
    source->done_before = done_before;
}

const char *source_path(const struct source *source)
{
    return source->path;
}

uint64_t source_file_size(const struct source *source)
{
    return source->is_regular ? source->file_size : 0;
}

struct bytes source_head(const struct source *source)
{
    return (struct bytes){source->head, source->head_size};
}

size_t source_read(struct source *source, void *buffer, size_t size)
{
    size_t from_head = smaller(size, source->head_size - source->head_offset);
    memcpy(buffer, source->head + source->head_offset, from_head);
    source->head_offset += from_head;
    return from_head + read_content(source, (uint8_t *)buffer + from_head, size - from_head);
}

bool source_skip(struct source *source, uint64_t size)
{
    uint8_t scrap[RAW_SIZE];
    while (size > 0) {
        bool is_buffered = source->head_offset < source->head_size || source->stream.avail_in > 0;
        if (source->is_regular && !source->is_gzipped && !is_buffered &&
            size <= source->file_size - source->file_offset) {
            source->file_offset += size;
            return lseek(source->descriptor, (off_t)source->file_offset, SEEK_SET) >= 0;
        }
        size_t count = source_read(source, scrap, smaller(sizeof scrap, size));
        if (count == 0) {
            return false;
        }
        size -= count;
    }
    return true;
}

bool source_can_leave_out(const struct source *source)
{
    return source->is_regular && source->is_gzipped;
}

bool source_leave_out(struct source *source, struct source_gap gap)
{
    if (!source->checks_crc) {
        source->checks_crc = true;
        source->crc = source->stream.total_out > 0 ? source->stream.adler : 0;
        inflateValidate(&source->stream, 0);
    }
    return ARRAY_APPEND(&source->gaps, gap);
}

bool source_read_stored(const struct source *source, uint64_t offset, void *buffer, size_t size)
{
    return pread(source->descriptor, buffer, size, (off_t)offset) == (ssize_t)size;
}

bool source_rewind(struct source *source)
{
    if (!source->is_regular || lseek(source->descriptor, 0, SEEK_SET) != 0) {
        return false;
    }
    source->file_offset = 0;
    source->inflated_size = 0;
    source->head_offset = source->head_size;
    source->stream.avail_in = 0;
    source->has_ended = false;
    return !source->is_gzipped || inflateReset(&source->stream) == Z_OK;
}

const char *source_damage(const struct source *source)
{
    return source->damage;
}

uint64_t source_bytes_read(const struct source *source)
{
    return source->file_offset;
}

bool source_has_grown(const struct source *source)
{
    struct stat status;
    return source->is_regular && fstat(source->descriptor, &status) == 0 &&
           (uint64_t)status.st_size > source->file_size;
}
