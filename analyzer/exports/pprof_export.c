/* A plain pprof file, with none of a recording's extensions. Protobuf merges messages that follow
 * each other, so each entry is written as a Profile of its own, when it is first needed. */
#include "analyzer/exports/export_format.h"
#include "analyzer/query/tally.h"
#include "profile/format.h"
#include "profile/profile.pb-c.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MOST_TYPES = 2 * METRIC_COUNT,
    MOST_LABELS = 4
};

static const struct {
    const char *value_type;
    const char *count_type; /* or NULL */
} TYPES[METRIC_COUNT] = {
    [METRIC_CPU] = {"cpu", NULL},
    [METRIC_WALL] = {"wall", NULL},
    [METRIC_ALLOC] = {"alloc_space", "alloc_objects"},
    [METRIC_LIVE] = {"inuse_space", "inuse_objects"},
    [METRIC_LOCK] = {"delay", "contentions"},
};

struct writer {
    ProtobufCBuffer buffer; /* first, so that its callback can find the writer */
    gzFile stream;
    const struct model *model;
    struct arena arena;
    struct interner strings;
    bool *has_mapping; /* by the string of its name; an id in the file is the model's + 1 */
    bool *has_function;
    bool *has_location;
    size_t type_count;
    size_t value_columns[METRIC_COUNT]; /* a metric's count comes just before its value */
    bool has_sample_counts;             /* in column 0, when there is only one metric */
};

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
    gzfwrite(bytes, 1, size, ((struct writer *)buffer)->stream);
}

static void put(struct writer *writer, Pprof__Profile profile)
{
    profile.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor);
    pprof__profile__pack_to_buffer(&profile, &writer->buffer);
}

static int64_t put_string(struct writer *writer, const char *text)
{
    size_t known = writer->strings.keys.count;
    ProtobufCBinaryData bytes = {strlen(text), (uint8_t *)text};
    uint32_t index = interner_add(&writer->strings, text, bytes.len);
    writer->arena.failed |= index == NO_ID;
    if (index == known) {
        put(writer, (Pprof__Profile){.n_string_table = 1, .string_table = &bytes});
    }
    return index;
}

static uint64_t put_mapping(struct writer *writer, uint32_t binary)
{
    if (!writer->has_mapping[binary]) {
        writer->has_mapping[binary] = true;
        Pprof__Mapping mapping = PPROF__MAPPING__INIT;
        mapping.id = binary + 1;
        mapping.filename = put_string(writer, model_text(writer->model, binary));
        mapping.has_functions = true;
        put(writer, (Pprof__Profile){.n_mapping = 1, .mapping = &(Pprof__Mapping *){&mapping}});
    }
    return binary + 1;
}

static uint64_t put_function(struct writer *writer, uint32_t id)
{
    if (!writer->has_function[id]) {
        writer->has_function[id] = true;
        const struct function *source = model_function_at(writer->model, id);
        Pprof__Function function = PPROF__FUNCTION__INIT;
        function.id = id + 1;
        function.name = put_string(writer, model_text(writer->model, source->name));
        function.filename = put_string(writer, model_text(writer->model, source->file));
        put(writer, (Pprof__Profile){.n_function = 1, .function = &(Pprof__Function *){&function}});
    }
    return id + 1;
}

static uint64_t put_location(struct writer *writer, uint32_t id)
{
    if (!writer->has_location[id]) {
        writer->has_location[id] = true;
        Pprof__Line line = PPROF__LINE__INIT;
        line.function_id = put_function(writer, model_frame_at(writer->model, id)->function);
        line.line = model_frame_at(writer->model, id)->line;
        Pprof__Location location = PPROF__LOCATION__INIT;
        location.id = id + 1;
        location.mapping_id = put_mapping(writer, model_function_of(writer->model, id)->binary);
        location.n_line = 1;
        location.line = &(Pprof__Line *){&line};
        put(writer, (Pprof__Profile){.n_location = 1, .location = &(Pprof__Location *){&location}});
    }
    return id + 1;
}

static Pprof__ValueType value_type(struct writer *writer, const char *name, const char *unit)
{
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = put_string(writer, name);
    type.unit = put_string(writer, unit);
    return type;
}

static size_t put_type(struct writer *writer, const char *name, const char *unit)
{
    Pprof__ValueType type = value_type(writer, name, unit);
    put(writer, (Pprof__Profile){.n_sample_type = 1, .sample_type = &(Pprof__ValueType *){&type}});
    return writer->type_count++;
}

static bool is_exported(const struct view *view, enum metric metric)
{
    enum event_kind kind = METRICS[metric].kind;
    return TYPES[metric].value_type &&
           (kind == METRICS[view->metric].kind ||
            (!view->selection->has_metric && view->model->events[kind].length > 0));
}

static void put_header(struct writer *writer, const struct view *view)
{
    const struct model *model = view->model;
    put_string(writer, "");
    writer->has_sample_counts = view->selection->has_metric;
    if (writer->has_sample_counts) {
        put_type(writer, "samples", "count");
    }
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (is_exported(view, metric)) {
            if (TYPES[metric].count_type) {
                put_type(writer, TYPES[metric].count_type, "count");
            }
            writer->value_columns[metric] =
                put_type(writer, TYPES[metric].value_type, metric_unit_name(model, metric));
        }
    }
    const char *main_type = METRICS[view->metric].adds_counts ? TYPES[METRIC_ALLOC].count_type
                                                              : TYPES[view->metric].value_type;
    Pprof__ValueType period_type = value_type(writer, "cpu", "nanoseconds");
    put(writer, (Pprof__Profile){.time_nanos = model->has_epoch ? view->window.start_ns : 0,
                                 .duration_nanos = model_recorded_ns(model, view->window),
                                 .period_type = &period_type,
                                 .period = model_fact_number(model, FACT_CPU_INTERVAL),
                                 .default_sample_type = put_string(writer, main_type)});
}

static size_t make_labels(struct writer *writer, const struct context *context,
                          Pprof__Label *labels, Pprof__Label **pointers)
{
    const struct model *model = writer->model;
    const char *const pairs[MOST_LABELS][2] = {
        {FORMAT_LABEL_THREAD, model_text(model, model->threads.items[context->thread].name)},
        {FORMAT_LABEL_CLASS, model_text(model, context->class_name)},
        {FORMAT_LABEL_STATE, context->state ? STATE_NAMES[context->state] : ""},
        {FORMAT_LABEL_TLAB, context->tlab ? TLAB_NAMES[context->tlab] : ""},
    };
    size_t count = 0;
    for (size_t i = 0; i < MOST_LABELS; i++) {
        if (*pairs[i][1]) {
            pprof__label__init(&labels[count]);
            labels[count].key = put_string(writer, pairs[i][0]);
            labels[count].str = put_string(writer, pairs[i][1]);
            pointers[count] = &labels[count];
            count++;
        }
    }
    return count;
}

struct sample_key {
    uint32_t stack;
    uint32_t context;
};

static void put_sample(struct writer *writer, const struct view *view, struct sample_key key,
                       const struct tally *sum)
{
    struct stack stack = view_stack(view, key.stack);
    uint64_t *locations = malloc(stack.depth * sizeof *locations);
    if (!locations) {
        writer->arena.failed = true;
        return;
    }
    for (size_t i = 0; i < stack.depth; i++) {
        locations[i] = put_location(writer, stack.frames[i]);
    }
    int64_t values[MOST_TYPES] = {writer->has_sample_counts ? llround(sum->samples) : 0};
    size_t column = writer->value_columns[view->metric];
    values[column] = llround(sum->value);
    if (TYPES[view->metric].count_type) {
        values[column - 1] = llround(sum->count);
    }
    Pprof__Label labels[MOST_LABELS];
    Pprof__Label *label_pointers[MOST_LABELS];
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_location_id = stack.depth;
    sample.location_id = locations;
    sample.n_value = writer->type_count;
    sample.value = values;
    sample.n_label =
        make_labels(writer, model_context_at(view->model, key.context), labels, label_pointers);
    sample.label = label_pointers;
    put(writer, (Pprof__Profile){.n_sample = 1, .sample = &(Pprof__Sample *){&sample}});
    free(locations);
}

static void put_samples(struct writer *writer, const struct view *view)
{
    struct interner keys = {0};
    ARRAY(struct tally) sums = {0};
    struct sample sample;
    struct cursor cursor = view_cursor(view);
    while (!writer->arena.failed && cursor_next(&cursor, &sample)) {
        struct sample_key key = {sample.stack, cursor.events->context[sample.index]};
        struct tally tally = tally_of(&cursor, &sample);
        uint32_t id = interner_add(&keys, &key, sizeof key);
        if (id < sums.count) {
            tally_add(&sums.items[id], &tally);
        } else {
            writer->arena.failed = id == NO_ID || !ARRAY_APPEND(&sums, tally);
        }
    }
    for (size_t id = 0; id < sums.count && !writer->arena.failed; id++) {
        const struct sample_key *key = keys.keys.items[id].bytes;
        put_sample(writer, view, *key, &sums.items[id]);
    }
    free(sums.items);
    interner_release(&keys);
}

static bool write_pprof(const struct view *view, FILE *out, struct error *error)
{
    const struct model *model = view->model;
    struct writer writer = {
        .buffer = {append}, .stream = gzdopen(dup(fileno(out)), "wb"), .model = model};
    if (!writer.stream) {
        return error_from_errno(error, NULL, "write the profile");
    }
    writer.has_mapping = ARENA_NEW(&writer.arena, bool, model->strings.keys.count);
    writer.has_function = ARENA_NEW(&writer.arena, bool, model->functions.keys.count);
    writer.has_location = ARENA_NEW(&writer.arena, bool, model->frames.keys.count);
    put_header(&writer, view);
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        struct view each = view_with_metric(view, metric);
        if (is_exported(view, metric)) {
            put_samples(&writer, &each);
        }
    }
    bool has_memory = !writer.arena.failed;
    interner_release(&writer.strings);
    arena_release(&writer.arena);
    if (gzclose(writer.stream) != Z_OK) {
        return error_from_errno(error, NULL, "write the profile");
    }
    return has_memory || error_out_of_memory(error);
}

const struct export_format pprof_export = {
    .name = "pprof",
    .extension = ".pb.gz",
    .is_binary = true,
    .takes_all_metrics = true,
    .write = write_pprof,
};
