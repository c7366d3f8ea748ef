#include "analyzer/push/part.h"

#include "analyzer/formats/pprof/pprof_writer.h"
#include "analyzer/push/push.pb-c.h"
#include "base/buffer.h"
#include "profile/format.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    MAX_SAMPLES = 16000,
    FULL_PROFILE_SIZE = PROFILE_SIZE_LIMIT / 2, /* leaves room for the sample that passes it */
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    ZLIB_MEMORY_LEVEL = 8,
};

struct profile_buffer {
    ProtobufCBuffer base; /* first, so that its callback can find the rest */
    struct buffer written;
};

static void append(ProtobufCBuffer *base, size_t size, const uint8_t *bytes)
{
    buffer_add(&((struct profile_buffer *)base)->written, bytes, size);
}

static void put_header(struct pprof_writer *writer, const struct part *part)
{
    struct push_type type = push_type_at(part->type);
    for (size_t i = 0; i < type.column_count; i++) {
        pprof_put_type(writer, type.columns[i].name, type.columns[i].unit);
    }
    Pprof__ValueType period_type = pprof_value_type(writer, type.period_name, type.period_unit);
    struct span span = part->interval->span;
    /* Profiles of one series and one millisecond would pass for replicas of each other. */
    int64_t time_ns = span.start_ns + (int64_t)part->number * NS_PER_MILLISECOND;
    pprof_put(writer,
              (Pprof__Profile){
                  .time_nanos = time_ns,
                  .duration_nanos = span.end_ns - span.start_ns,
                  .period_type = &period_type,
                  .period = type.period_fact ? model_fact_number(part->model, type.period_fact) : 1,
              });
}

/* Takes sums from `first` on until the profile is full, and sets `end`. */
static void write_profile(struct part *part, struct profile_buffer *buffer)
{
    struct stack_sum *sums = part->interval->types[part->type].sums.items;
    size_t count = part->interval->types[part->type].sums.count;
    struct pprof_writer writer;
    pprof_writer_start(&writer, part->model, &buffer->base);
    put_header(&writer, part);
    do {
        Pprof__Sample sample = PPROF__SAMPLE__INIT;
        sample.n_value = push_type_at(part->type).column_count;
        sample.value = sums[part->end].values;
        pprof_put_sample(&writer, model_stack_at(part->model, sums[part->end].stack), sample);
    } while (++part->end < count && part->end - part->first < MAX_SAMPLES &&
             buffer->written.bytes.count < FULL_PROFILE_SIZE);
    part->profile_size = buffer->written.bytes.count;
    part->arena.failed |= !pprof_writer_finish(&writer) || buffer->written.failed;
}

static ProtobufCBinaryData compress_profile(struct bytes profile, struct arena *arena)
{
    z_stream stream = {.next_in = profile.data, .avail_in = (uInt)profile.size};
    arena->failed |= deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                                  ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK;
    stream.avail_out = (uInt)deflateBound(&stream, profile.size);
    uint8_t *compressed = stream.next_out = ARENA_NEW(arena, uint8_t, stream.avail_out);
    arena->failed |= deflate(&stream, Z_FINISH) != Z_STREAM_END;
    deflateEnd(&stream);
    return (ProtobufCBinaryData){stream.total_out, compressed};
}

/* A UUID of version 8 that is the same whenever this part is sent, so that a proxy can tell a
 * repeat. */
static char *make_id(struct part *part)
{
    const char *recording = model_fact(part->model, FACT_RECORDING_ID);
    uint64_t run = recording ? strtoull(recording, NULL, 16) : 0;
    uint64_t time_ms =
        (uint64_t)(part->interval->span.start_ns / NS_PER_MILLISECOND) + part->number;
    return (char *)arena_format(&part->arena, "%08x-%04x-8%03x-8%02x%x-%012llx",
                                (unsigned)(run >> 32), (unsigned)(run >> 16) & 0xffff,
                                (unsigned)(run >> 4) & 0xfff, (unsigned)run & 0xf,
                                (unsigned)part->type, (unsigned long long)time_ms & 0xffffffffffff);
}

static void write_request(struct part *part, ProtobufCBinaryData pprof)
{
    Push__Label labels[MAX_SERIES_LABELS + 1];
    Push__Label *label_list[MAX_SERIES_LABELS + 1];
    for (size_t i = 0; i <= part->labels->count; i++) {
        struct tag tag = i ? part->labels->items[i - 1]
                           : (struct tag){"__name__", push_type_at(part->type).name};
        push__label__init(&labels[i]);
        labels[i].name = (char *)tag.key;
        labels[i].value = (char *)tag.value;
        label_list[i] = &labels[i];
    }
    Push__Profile profile = PUSH__PROFILE__INIT;
    profile.pprof = pprof;
    profile.id = make_id(part);
    Push__Series series = PUSH__SERIES__INIT;
    series.n_label = part->labels->count + 1;
    series.label = label_list;
    series.n_profile = 1;
    series.profile = &(Push__Profile *){&profile};
    Push__Request request = PUSH__REQUEST__INIT;
    request.n_series = 1;
    request.series = &(Push__Series *){&series};
    uint8_t *body = ARENA_NEW(&part->arena, uint8_t, push__request__get_packed_size(&request));
    if (!part->arena.failed) {
        part->body = (struct bytes){body, push__request__pack(&request, body)};
    }
}

bool part_next(struct part *part)
{
    arena_release(&part->arena);
    part->number += part->end > 0;
    while (part->type < push_type_count() &&
           part->end == part->interval->types[part->type].sums.count) {
        part->type++;
        part->end = part->number = 0;
    }
    if (part->type == push_type_count()) {
        return false;
    }
    part->first = part->end;
    struct profile_buffer buffer = {.base = {append}};
    write_profile(part, &buffer);
    struct bytes profile = {buffer.written.bytes.items, buffer.written.bytes.count};
    write_request(part, compress_profile(profile, &part->arena));
    buffer_release(&buffer.written);
    return !part->arena.failed;
}
