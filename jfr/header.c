#include "jfr/header.h"

#include <string.h>

#include "jfr/cursor.h"

#define NEWEST_MAJOR 2
#define PLAUSIBLE_SIZE ((uint64_t)1 << 40)
#define PLAUSIBLE_START_NS ((int64_t)1 << 60) /* in 2006 */
#define MAX_GAP_NS NS_PER_SECOND

static uint64_t field_at(const uint8_t *header, enum jfr_header_offset offset, size_t size)
{
    struct jfr_cursor cursor = {.next = header + offset, .end = header + JFR_HEADER_SIZE};

    return jfr_cursor_big_endian(&cursor, size);
}

/* A time, or a rate of ticks, that is negative as a signed number is unknown. */
static int64_t amount_at(const uint8_t *header, enum jfr_header_offset offset)
{
    uint64_t value = field_at(header, offset, sizeof(uint64_t));

    return value > INT64_MAX ? 0 : (int64_t)value;
}

bool jfr_has_magic(const uint8_t *bytes, size_t size)
{
    return size >= sizeof(JFR_MAGIC) && memcmp(bytes, JFR_MAGIC, sizeof(JFR_MAGIC)) == 0;
}

static enum jfr_status check_version(const uint8_t *bytes, size_t size)
{
    if (size < JFR_HEADER_SIZE || !jfr_has_magic(bytes, size)) {
        return JFR_NOT_A_CHUNK;
    }
    uint64_t major = field_at(bytes, JFR_AT_MAJOR, sizeof(uint16_t));
    if (major == 0) {
        return JFR_VERSION_TOO_OLD;
    }
    return major > NEWEST_MAJOR ? JFR_VERSION_TOO_NEW : JFR_OK;
}

/* At each flush, JDK 14 and later copy the chunk's header into a checkpoint. */
static bool is_next_header(const uint8_t *header, const uint8_t *candidate, size_t size)
{
    return check_version(candidate, size) == JFR_OK &&
           !(candidate[-1] == JFR_HEADER_SIZE &&
             amount_at(candidate, JFR_AT_START_NS) == amount_at(header, JFR_AT_START_NS));
}

static size_t find_next_header(const uint8_t *bytes, size_t size)
{
    for (size_t at = JFR_HEADER_SIZE; at < size; at++) {
        const uint8_t *found = memmem(bytes + at, size - at, JFR_MAGIC, sizeof(JFR_MAGIC));
        if (!found) {
            break;
        }
        at = (size_t)(found - bytes);
        if (is_next_header(bytes, found, size - at)) {
            return at;
        }
    }
    return size;
}

/* Until JDK 8 or 11 finishes a chunk, its header has whatever was in the writer's buffer. */
static bool is_plausible(const struct jfr_header *header, uint64_t stated_size)
{
    return stated_size < PLAUSIBLE_SIZE && header->metadata_offset <= stated_size &&
           header->last_checkpoint_offset <= stated_size && header->start_ns > PLAUSIBLE_START_NS;
}

enum jfr_status jfr_header_read(struct jfr_header *header, const uint8_t *bytes, size_t size)
{
    enum jfr_status status = check_version(bytes, size);

    if (status != JFR_OK) {
        return status;
    }
    *header = (struct jfr_header){
        .bytes = bytes,
        .last_checkpoint_offset = field_at(bytes, JFR_AT_LAST_CHECKPOINT, sizeof(uint64_t)),
        .metadata_offset = field_at(bytes, JFR_AT_METADATA, sizeof(uint64_t)),
        .start_ns = amount_at(bytes, JFR_AT_START_NS),
        .duration_ns = amount_at(bytes, JFR_AT_DURATION_NS),
        .start_ticks = (int64_t)field_at(bytes, JFR_AT_START_TICKS, sizeof(uint64_t)),
        .ticks_per_second = amount_at(bytes, JFR_AT_TICKS_PER_SECOND),
    };
    uint64_t stated = field_at(bytes, JFR_AT_SIZE, sizeof(uint64_t));
    bool fits = bytes[JFR_AT_STATE] == 0 && stated >= JFR_HEADER_SIZE && stated <= size;
    bool ends_well = fits && (stated == size || jfr_has_magic(bytes + stated, size - stated));
    size_t extent = ends_well ? stated : find_next_header(bytes, size);

    header->is_whole = fits && extent >= stated;
    if (!header->is_whole && !is_plausible(header, stated)) {
        header->start_ns = 0;
        header->duration_ns = 0;
    }
    header->size = header->is_whole ? stated : extent;
    return JFR_OK;
}

bool jfr_header_continues(const struct jfr_header *header, const struct jfr_header *previous)
{
    if (!previous->is_whole || header->ticks_per_second != previous->ticks_per_second) {
        return false;
    }
    double gap_ns =
        (double)header->start_ns - (double)previous->start_ns - (double)previous->duration_ns;
    return header->start_ns == 0 || (gap_ns > -MAX_GAP_NS && gap_ns < MAX_GAP_NS);
}
