#include "profile/batch.h"

#include "profile/wire.h"

#define SAMPLE_FIELD 2 /* of a Profile */
#define MAX_VARINT_SIZE 10

void batch_add(struct batch *batch, enum batch_section section, const Pprof__Profile *part)
{
    uint8_t *room = buffer_extend(&batch->sections[section], pprof__profile__get_packed_size(part));
    if (room != NULL) {
        pprof__profile__pack(part, room);
    }
}

/* protobuf-c would go through all of a Profile's fields twice, so it is told of only one. */
void batch_add_field(struct batch *batch, enum batch_section section, Pprof__Profile part,
                     size_t offset)
{
    ProtobufCMessageDescriptor one_field = pprof__profile__descriptor;
    while (one_field.fields->offset != offset) {
        one_field.fields++;
    }
    one_field.n_fields = 1;
    part.base.descriptor = &one_field;
    uint8_t *room =
        buffer_extend(&batch->sections[section], protobuf_c_message_get_packed_size(&part.base));
    if (room != NULL) {
        protobuf_c_message_pack(&part.base, room);
    }
}

void batch_add_packed_sample(struct batch *batch, enum batch_section section,
                             ProtobufCBinaryData first, ProtobufCBinaryData second)
{
    uint8_t head[1 + MAX_VARINT_SIZE] = {SAMPLE_FIELD << 3 | WIRE_BYTES};
    size_t head_size = 1;
    size_t length = first.len + second.len;
    for (; length >= 0x80; length >>= 7) {
        head[head_size++] = (uint8_t)(length | 0x80);
    }
    head[head_size++] = (uint8_t)length;
    buffer_add(&batch->sections[section], head, head_size);
    buffer_add(&batch->sections[section], first.data, first.len);
    buffer_add(&batch->sections[section], second.data, second.len);
}

bool batch_finish(struct batch *batch, int64_t file_start_ns, int64_t from_ns, int64_t to_ns,
                  Pprof__BatchEnd end)
{
    Pprof__Profile ending = PPROF__PROFILE__INIT;
    ending.duration_nanos = to_ns;
    ending.batch_end = end;
    batch_add(batch, BATCH_ENDING, &ending);
    batch->signpost =
        (struct signpost){.file_start_ns = file_start_ns, .from_ns = from_ns, .to_ns = to_ns};
    /* The first says that the file has signposts, and the last says how long it lasts. */
    batch->needs_signpost = to_ns == 0 || end == PPROF__BATCH_END__BATCH_END_CLOSED;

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
