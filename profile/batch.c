#include "profile/batch.h"

#include <stdlib.h>
#include <string.h>

/* Returns room for `size` more bytes, or NULL. */
static uint8_t *extend(struct batch *batch, struct batch_bytes *bytes, size_t size)
{
    if (!batch_bytes_reserve(bytes, size)) {
        batch->is_out_of_memory = true;
        return NULL;
    }
    bytes->size += size;
    return bytes->data + bytes->size - size;
}

void batch_add(struct batch *batch, enum batch_section section, const Pprof__Profile *part)
{
    uint8_t *room = extend(batch, &batch->sections[section], pprof__profile__get_packed_size(part));
    if (room != NULL) {
        pprof__profile__pack(part, room);
    }
}

const struct batch_bytes *batch_finish(struct batch *batch, int64_t duration_ns,
                                       Pprof__BatchEnd end)
{
    Pprof__Profile ending = PPROF__PROFILE__INIT;
    ending.duration_nanos = duration_ns;
    ending.batch_end = end;
    batch_add(batch, BATCH_REST, &ending);

    struct batch_bytes *joined = &batch->sections[0];
    for (int i = 1; i < BATCH_SECTION_COUNT; i++) {
        struct batch_bytes *section = &batch->sections[i];
        uint8_t *room = extend(batch, joined, section->size);
        if (room != NULL && section->size > 0) {
            memcpy(room, section->data, section->size);
        }
    }
    return batch->is_out_of_memory ? NULL : joined;
}

size_t batch_memory_bytes(const struct batch *batch)
{
    size_t bytes = 0;
    for (int i = 0; i < BATCH_SECTION_COUNT; i++) {
        bytes += batch->sections[i].capacity;
    }
    return bytes;
}

void batch_clear(struct batch *batch)
{
    for (int i = 0; i < BATCH_SECTION_COUNT; i++) {
        free(batch->sections[i].data);
    }
    *batch = (struct batch){0};
}
