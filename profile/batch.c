#include "profile/batch.h"

void batch_add(struct batch *batch, enum batch_section section, const Pprof__Profile *part)
{
    uint8_t *room = buffer_extend(&batch->sections[section], pprof__profile__get_packed_size(part));
    if (room != NULL) {
        pprof__profile__pack(part, room);
    }
}

const struct buffer *batch_finish(struct batch *batch, int64_t duration_ns, Pprof__BatchEnd end)
{
    Pprof__Profile ending = PPROF__PROFILE__INIT;
    ending.duration_nanos = duration_ns;
    ending.batch_end = end;
    batch_add(batch, BATCH_REST, &ending);

    struct buffer *joined = &batch->sections[0];
    for (int i = 1; i < BATCH_SECTION_COUNT; i++) {
        buffer_append(joined, &batch->sections[i]);
    }
    return joined->failed ? NULL : joined;
}

size_t batch_memory_bytes(const struct batch *batch)
{
    size_t bytes = 0;
    for (int i = 0; i < BATCH_SECTION_COUNT; i++) {
        bytes += batch->sections[i].bytes.capacity;
    }
    return bytes;
}

void batch_clear(struct batch *batch)
{
    for (int i = 0; i < BATCH_SECTION_COUNT; i++) {
        buffer_release(&batch->sections[i]);
    }
}
