#include "analyzer/push/part.h"

#include "analyzer/formats/pprof/gzip_writer.h"
#include "analyzer/formats/pprof/pprof_writer.h"
#include "analyzer/push/push.pb-c.h"
#include "profile/format.h"

#include <stdlib.h>

enum {
    MAX_SAMPLES = 16000,
    FULL_PROFILE_SIZE = PROFILE_SIZE_LIMIT / 2, /* leaves room for the sample that passes it */
};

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
static void write_profile(struct part *part, struct gzip_writer *gzip)
{
    struct stack_sum *sums = part->interval->types[part->type].sums.items;
    size_t count = part->interval->types[part->type].sums.count;
    struct pprof_writer writer;
    pprof_writer_start(&writer, part->model, &gzip->input);
    put_header(&writer, part);
    do {
        Pprof__Sample sample = PPROF__SAMPLE__INIT;
        sample.n_value = push_type_at(part->type).column_count;
        sample.value = sums[part->end].values;
        pprof_put_sample(&writer, model_stack_at(part->model, sums[part->end].stack), sample);
    } while (++part->end < count && part->end - part->first < MAX_SAMPLES &&
             gzip->input_size < FULL_PROFILE_SIZE);
    part->profile_size = gzip->input_size;
    part->arena.failed |= !pprof_writer_finish(&writer);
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
    struct gzip_writer gzip;
    gzip_writer_start(&gzip);
    write_profile(part, &gzip);
    struct buffer profile = gzip_writer_finish(&gzip);
    part->arena.failed |= profile.failed;
    write_request(part, (ProtobufCBinaryData){profile.bytes.count, profile.bytes.items});
    buffer_release(&profile);
    return !part->arena.failed;
}
