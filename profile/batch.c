#include "profile/batch.h"

void batch_add(struct batch *batch, enum batch_section section, const Pprof__Profile *part)
{
    uint8_t *room = buffer_extend(&batch->sections[section], pprof__profile__get_packed_size(part));
    if (room != NULL) {
        pprof__profile__pack(part, room);
    }
}

bool batch_finish(struct batch *batch, int64_t duration_ns, Pprof__BatchEnd end)
{
    Pprof__Profile ending = PPROF__PROFILE__INIT;
    ending.duration_nanos = duration_ns;
    ending.batch_end = end;
    batch_add(batch, BATCH_REST, &ending);

    bool is_whole = true;
    for (int i = 0; i < BATCH_SECTION_COUNT; i++) {
        is_whole = is_whole && !batch->sections[i].failed;
    }
    return is_whole;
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
