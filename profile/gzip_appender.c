#include "profile/gzip_appender.h"

#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

#define ENDING_SIZE 10
/* zlib's default of 6 takes a third longer, for a file that is 1% smaller. */
#define LEVEL 5
#define MEMORY_LEVEL 8
#define DEFLATE_STATE_BYTES ((size_t)268 * 1024)
#define RESTING_CAPACITY ((size_t)64 * 1024)
#define MIN_ROOM 64
/* Names, hashes and samples use bytes differently, so a part this large gains from ending its
 * deflate block, which has its own Huffman codes. */
#define MIN_BLOCK_BYTES 1000
/* So many idle samples are nearly all alike, and the fastest level packs them as well as any. */
#define MIN_FAST_BYTES ((size_t)16 * 1024)
/* Deflate looks back this far, so larger details lose little by being deflated on their own. */
#define MIN_SKIPPABLE_BYTES ((size_t)32 * 1024)

/* Deflate, a comment, no time, Unix; then the comment with its NUL. */
static const char header[] = "\x1f\x8b\x08\x10\0\0\0\0\0\x03"
                             "jvmprof";

struct gzip_appender {
    int file;
    z_stream stream; /* set up by the first add, which is not on the JVM's way up */
    bool stream_ready;
    bool broken;
    uint32_t crc;
    uint32_t added_size; /* as gzip counts it: it wraps around */
    uint8_t *backlog;    /* with room for an ending after it */
    size_t backlog_size;
    size_t backlog_capacity;
    int64_t file_size;
    uint8_t file_ending[ENDING_SIZE];
};

static bool set_capacity(struct gzip_appender *appender, size_t capacity)
{
    uint8_t *moved = realloc(appender->backlog, capacity);
    if (moved != NULL) {
        appender->backlog = moved;
        appender->backlog_capacity = capacity;
    }
    return moved != NULL;
}

struct gzip_appender *gzip_appender_create(int file)
{
    struct gzip_appender *appender = calloc(1, sizeof *appender);
    if (appender == NULL || !set_capacity(appender, RESTING_CAPACITY)) {
        free(appender);
        return NULL;
    }
    appender->file = file;
    memcpy(appender->backlog, header, sizeof header);
    appender->backlog_size = sizeof header;
    return appender;
}

static bool make_room(struct gzip_appender *appender)
{
    size_t capacity = appender->backlog_capacity;
    return capacity - appender->backlog_size >= ENDING_SIZE + MIN_ROOM ||
           set_capacity(appender, capacity + capacity / 4);
}

static void count_added(struct gzip_appender *appender, const uint8_t *bytes, size_t size)
{
    appender->crc = (uint32_t)crc32(appender->crc, bytes, (uInt)size);
    appender->added_size += (uint32_t)size;
}

static bool compress_into_backlog(struct gzip_appender *appender, int flush)
{
    z_stream *stream = &appender->stream;
    do {
        if (!make_room(appender)) {
            return false;
        }
        stream->next_out = appender->backlog + appender->backlog_size;
        stream->avail_out =
            (uInt)(appender->backlog_capacity - appender->backlog_size - ENDING_SIZE);
        deflate(stream, flush);
        appender->backlog_size = (size_t)(stream->next_out - appender->backlog);
    } while (stream->avail_out == 0);
    return true;
}

/* zlib ends its block at a change of level, and needs room for that unless it is done already. */
static bool set_level(struct gzip_appender *appender, int level)
{
    if (!compress_into_backlog(appender, Z_BLOCK)) {
        return false;
    }
    deflateParams(&appender->stream, level, Z_DEFAULT_STRATEGY);
    appender->backlog_size = (size_t)(appender->stream.next_out - appender->backlog);
    return true;
}

static bool add_section(struct gzip_appender *appender, const struct buffer *section)
{
    z_stream *stream = &appender->stream;
    size_t size = section->bytes.count;
    if (size == 0 || size > UINT_MAX) {
        return size == 0;
    }
    stream->next_in = section->bytes.items;
    stream->avail_in = (uInt)size;
    count_added(appender, stream->next_in, size);
    return compress_into_backlog(appender, size >= MIN_BLOCK_BYTES ? Z_BLOCK : Z_NO_FLUSH);
}

/* Adds the sections from `first` up to `end`, and then ends on a whole byte. After a Z_FULL_FLUSH,
 * nothing refers to what came before. */
static bool add_sections(struct gzip_appender *appender, const struct batch *batch, int first,
                         int end, int flush)
{
    for (int i = first; i < end; i++) {
        const struct buffer *section = &batch->sections[i];
        bool is_fast = i == BATCH_IDLE_SAMPLES && section->bytes.count >= MIN_FAST_BYTES;
        if ((is_fast && !set_level(appender, Z_BEST_SPEED)) || !add_section(appender, section) ||
            (is_fast && !set_level(appender, LEVEL))) {
            return false;
        }
    }
    return compress_into_backlog(appender, flush);
}

/* Deflates the details on their own, and has the signpost describe them. */
static bool add_skippable(struct gzip_appender *appender, const struct batch *batch,
                          struct signpost *signpost)
{
    struct gzip_appender before = *appender;
    bool is_added = add_sections(appender, batch, BATCH_FIRST_DETAIL, BATCH_ENDING, Z_FULL_FLUSH);
    signpost->stored_size = (uint32_t)(appender->backlog_size - before.backlog_size);
    signpost->size = appender->added_size - before.added_size;
    /* Combining a checksum in a second time takes it out again. */
    signpost->crc = (uint32_t)crc32_combine(before.crc, appender->crc, signpost->size);
    return is_added;
}

/* It goes past zlib, which must have forgotten what came before. */
static bool add_signpost(struct gzip_appender *appender, const struct signpost *signpost)
{
    _Static_assert(SIGNPOST_BLOCK_SIZE <= MIN_ROOM, "a signpost fits");
    if (!make_room(appender)) {
        return false;
    }
    uint8_t *block = appender->backlog + appender->backlog_size;
    signpost_encode(signpost, block);
    appender->backlog_size += SIGNPOST_BLOCK_SIZE;
    count_added(appender, block + SIGNPOST_BLOCK_HEAD_SIZE,
                SIGNPOST_BLOCK_SIZE - SIGNPOST_BLOCK_HEAD_SIZE);
    return true;
}

static bool add_batch(struct gzip_appender *appender, const struct batch *batch)
{
    size_t detail_size = 0;
    for (int i = BATCH_FIRST_DETAIL; i < BATCH_ENDING; i++) {
        detail_size += batch->sections[i].bytes.count;
    }
    bool is_skippable = detail_size >= MIN_SKIPPABLE_BYTES && detail_size <= MAX_SKIPPABLE_BYTES;
    if (!is_skippable && !batch->needs_signpost) {
        return add_sections(appender, batch, 0, BATCH_SECTION_COUNT, Z_SYNC_FLUSH);
    }
    struct signpost signpost = batch->signpost;
    return add_sections(appender, batch, 0, is_skippable ? BATCH_FIRST_DETAIL : BATCH_ENDING,
                        Z_FULL_FLUSH) &&
           (!is_skippable || add_skippable(appender, batch, &signpost)) &&
           add_signpost(appender, &signpost) &&
           add_sections(appender, batch, BATCH_ENDING, BATCH_SECTION_COUNT, Z_SYNC_FLUSH);
}

bool gzip_appender_add(struct gzip_appender *appender, const struct batch *batch)
{
    z_stream *stream = &appender->stream;
    appender->stream_ready =
        appender->stream_ready || deflateInit2(stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
                                               Z_DEFAULT_STRATEGY) == Z_OK;
    appender->broken = appender->broken || !appender->stream_ready || !add_batch(appender, batch);
    return !appender->broken;
}

/* An empty final block, the checksum and the length. */
static void encode_ending(const struct gzip_appender *appender, uint8_t *out)
{
    uint32_t trailer[] = {htole32(appender->crc), htole32(appender->added_size)};
    out[0] = 0x03;
    out[1] = 0x00;
    memcpy(out + 2, trailer, sizeof trailer);
}

static int write_all(int file, const uint8_t *data, size_t size, int64_t offset)
{
    while (size > 0) {
        ssize_t written = pwrite(file, data, size, offset);
        if (written > 0) {
            data += written;
            size -= (size_t)written;
            offset += written;
        } else if (written == 0 || errno != EINTR) {
            return written == 0 ? EIO : errno;
        }
    }
    return 0;
}

/* Neither step needs new space. If one fails even so, readers keep every complete batch. */
static void restore_ending(const struct gzip_appender *appender, int64_t offset)
{
    if (ftruncate(appender->file, appender->file_size) == 0 && appender->file_size > 0) {
        write_all(appender->file, appender->file_ending, ENDING_SIZE, offset);
    }
}

int gzip_appender_write(struct gzip_appender *appender)
{
    if (appender->broken || appender->backlog_size == 0) {
        return appender->broken ? ENOMEM : 0;
    }
    int64_t offset = appender->file_size > 0 ? appender->file_size - ENDING_SIZE : 0;
    size_t size = appender->backlog_size + ENDING_SIZE;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + size > limit.rlim_cur) {
        return EFBIG;
    }
    uint8_t *ending = appender->backlog + appender->backlog_size;
    encode_ending(appender, ending);
    int error = write_all(appender->file, appender->backlog, size, offset);
    if (error != 0) {
        restore_ending(appender, offset);
        return error;
    }
    memcpy(appender->file_ending, ending, ENDING_SIZE);
    appender->file_size = offset + (int64_t)size;
    appender->backlog_size = 0;
    if (appender->backlog_capacity > RESTING_CAPACITY) {
        set_capacity(appender, RESTING_CAPACITY);
    }
    return 0;
}

size_t gzip_appender_backlog(const struct gzip_appender *appender)
{
    return appender->backlog_size;
}

int64_t gzip_appender_file_size(const struct gzip_appender *appender)
{
    return appender->file_size;
}

size_t gzip_appender_memory_bytes(const struct gzip_appender *appender)
{
    return appender->backlog_capacity + (appender->stream_ready ? DEFLATE_STATE_BYTES : 0);
}

bool gzip_appender_wrote(int file)
{
    char start[sizeof header];
    return pread(file, start, sizeof start, 0) == sizeof start &&
           memcmp(start, header, sizeof header) == 0;
}

void gzip_appender_destroy(struct gzip_appender *appender)
{
    if (appender == NULL) {
        return;
    }
    if (appender->stream_ready) {
        deflateEnd(&appender->stream);
    }
    free(appender->backlog);
    free(appender);
}
