#include "analyzer/formats/pprof/joined.h"

#include "profile/batch_reader.h"

#include <string.h>
#include <zlib.h>

enum {
    SEARCH_SIZE = 64 * 1024,
    TRIED_SIZE = 1024,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
};

static const uint8_t GZIP_START[] = {0x1f, 0x8b, Z_DEFLATED};

/* Those three bytes also occur by chance, once in 16 MB. */
static bool starts_profile(const struct source *source, uint64_t offset)
{
    uint8_t stored[TRIED_SIZE];
    uint8_t bytes[TRIED_SIZE];
    uint64_t left = source_file_size(source) - offset;
    z_stream stream = {.next_in = stored,
                       .avail_in = left < sizeof stored ? (uInt)left : sizeof stored,
                       .next_out = bytes,
                       .avail_out = sizeof bytes};
    if (!source_read_stored(source, offset, stored, stream.avail_in) ||
        inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK) {
        return true;
    }
    int status = inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return status != Z_DATA_ERROR && batch_recognize(bytes, stream.total_out);
}

bool source_may_be_joined(const struct source *source)
{
    uint8_t bytes[SEARCH_SIZE];
    uint64_t file_size = source_file_size(source);
    if (!source_can_leave_out(source)) {
        return true;
    }
    for (uint64_t offset = 1; offset < file_size; offset += sizeof bytes - sizeof GZIP_START) {
        size_t size =
            file_size - offset < sizeof bytes ? (size_t)(file_size - offset) : sizeof bytes;
        if (!source_read_stored(source, offset, bytes, size)) {
            return true;
        }
        const uint8_t *end = bytes + size;
        for (const uint8_t *at = bytes; (at = memchr(at, GZIP_START[0], (size_t)(end - at)));
             at++) {
            if ((size_t)(end - at) >= sizeof GZIP_START &&
                memcmp(at, GZIP_START, sizeof GZIP_START) == 0 &&
                starts_profile(source, offset + (uint64_t)(at - bytes))) {
                return true;
            }
        }
    }
    return false;
}
