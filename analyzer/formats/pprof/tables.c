#include "analyzer/formats/pprof/tables.h"

#include "analyzer/formats/demangle.h"
#include "profile/format.h"

#include <stdlib.h>
#include <string.h>

#define INLINED_BIT (UINT32_C(1) << 31)
#define NAMED_THREAD_BIT (UINT64_C(1) << 63)

enum {
    MAX_STACK_DEPTH = 65536
};

uint32_t pprof_string(struct pprof_tables *tables, int64_t index)
{
    if ((uint64_t)index < tables->strings.count) {
        return tables->strings.items[index];
    }
    tables->has_dangling_id = true;
    return 0;
}

const char *pprof_text(struct pprof_tables *tables, int64_t index)
{
    return model_text(tables->model, pprof_string(tables, index));
}

static uint32_t look_up(struct pprof_tables *tables, const struct id_map *map, uint64_t id)
{
    uint32_t value = id_map_get(map, id);
    if (value == NO_ID) {
        tables->has_dangling_id = true;
        return 0;
    }
    return value;
}

static void add_known_words(struct pprof_tables *tables)
{
    static const char *const KEYS[LABEL_COUNT] = {FORMAT_LABEL_THREAD, FORMAT_LABEL_STATE,
                                                  FORMAT_LABEL_CLASS, FORMAT_LABEL_TLAB};
    for (int i = 0; i < LABEL_COUNT; i++) {
        tables->label_keys[i] = model_string(tables->model, KEYS[i]);
    }
    for (int i = 0; i < STATE_COUNT; i++) {
        tables->state_names[i] = model_string(tables->model, STATE_NAMES[i]);
    }
    for (int i = 0; i < TLAB_COUNT; i++) {
        tables->tlab_names[i] = model_string(tables->model, TLAB_NAMES[i]);
    }
}

static uint32_t make_function(struct pprof_tables *tables, const Pprof__Function *source)
{
    static const enum function_kind KINDS[] = {
        [PPROF__FUNCTION_KIND__FUNCTION_KIND_JAVA] = FUNCTION_JAVA,
        [PPROF__FUNCTION_KIND__FUNCTION_KIND_NATIVE] = FUNCTION_NATIVE,
        [PPROF__FUNCTION_KIND__FUNCTION_KIND_STUB] = FUNCTION_STUB,
        [PPROF__FUNCTION_KIND__FUNCTION_KIND_MARKER] = FUNCTION_MARKER,
    };
    uint32_t name = pprof_string(tables, source->name ? source->name : source->system_name);
    struct function function = {
        .file = pprof_string(tables, source->filename),
        .kind = (size_t)source->kind < COUNT_OF(KINDS) ? KINDS[source->kind] : FUNCTION_PLAIN,
    };
    function.name = function.kind == FUNCTION_JAVA ? name : demangle(tables->model, name);
    return model_function(tables->model, function);
}

/* A location that has only an address is named after its binary, as pprof does. */
static uint32_t make_unnamed_frame(struct model *model, uint32_t binary)
{
    struct arena scratch = {0};
    const char *file_name = binary ? basename(model_text(model, binary)) : "unknown";
    struct function function = {
        .name = model_string(model, arena_format(&scratch, "[%s]", file_name)),
        .binary = binary,
        .kind = FUNCTION_NATIVE,
    };
    arena_release(&scratch);
    return model_frame(model, model_function(model, function), 0);
}

static uint32_t make_location(struct pprof_tables *tables, const Pprof__Location *location)
{
    struct model *model = tables->model;
    uint32_t binary =
        location->mapping_id ? look_up(tables, &tables->mappings, location->mapping_id) : 0;
    if (location->n_line == 0 || !ARRAY_RESERVE(&tables->frames, location->n_line)) {
        return make_unnamed_frame(model, binary);
    }
    for (size_t i = 0; i < location->n_line; i++) {
        const Pprof__Line *line = location->line[i];
        struct function function =
            *model_function_at(model, look_up(tables, &tables->functions, line->function_id));
        function.binary = binary;
        tables->frames.items[i] = model_frame(model, model_function(model, function),
                                              line->line > 0 ? (uint32_t)line->line : 0);
    }
    if (location->n_line == 1) {
        return tables->frames.items[0];
    }
    return INLINED_BIT | model_stack(model, tables->frames.items, location->n_line);
}

void pprof_tables_add(struct pprof_tables *tables, const Pprof__Profile *batch)
{
    struct model *model = tables->model;
    if (tables->strings.count == 0) {
        add_known_words(tables);
    }
    for (size_t i = 0; i < batch->n_string_table; i++) {
        ProtobufCBinaryData text = batch->string_table[i];
        uint32_t string = model_string_sized(model, (const char *)text.data, text.len);
        model->failed |= !ARRAY_APPEND(&tables->strings, string);
    }
    for (size_t i = 0; i < batch->n_mapping; i++) {
        const Pprof__Mapping *mapping = batch->mapping[i];
        uint32_t name = pprof_string(tables, mapping->filename);
        model->failed |= !id_map_set(&tables->mappings, mapping->id, name);
    }
    for (size_t i = 0; i < batch->n_function; i++) {
        uint32_t function = make_function(tables, batch->function[i]);
        model->failed |= !id_map_set(&tables->functions, batch->function[i]->id, function);
    }
    for (size_t i = 0; i < batch->n_location; i++) {
        uint32_t location = make_location(tables, batch->location[i]);
        model->failed |= !id_map_set(&tables->locations, batch->location[i]->id, location);
    }
}

uint32_t pprof_stack(struct pprof_tables *tables, const uint64_t *location_ids, size_t count)
{
    if (!ARRAY_RESERVE(&tables->frames, (size_t)MAX_STACK_DEPTH + 1)) {
        tables->model->failed = true;
        return 0;
    }
    uint32_t *frames = tables->frames.items;
    size_t depth = 0;
    for (size_t i = 0; i < count && depth <= MAX_STACK_DEPTH; i++) {
        uint32_t location = look_up(tables, &tables->locations, location_ids[i]);
        if (!(location & INLINED_BIT)) {
            frames[depth++] = location;
            continue;
        }
        struct stack inlined = model_stack_at(tables->model, location & ~INLINED_BIT);
        for (size_t j = 0; j < inlined.depth && depth <= MAX_STACK_DEPTH; j++) {
            frames[depth++] = inlined.frames[j];
        }
    }
    if (depth > MAX_STACK_DEPTH) {
        frames[MAX_STACK_DEPTH] = model_marker_frame(tables->model, TRUNCATED_FRAME_NAME);
    }
    return model_stack(tables->model, frames, depth);
}

/* The position of `string` among `words`, or `otherwise`. */
static uint16_t position_of(uint32_t string, const uint32_t *words, uint16_t count,
                            uint16_t otherwise)
{
    for (uint16_t i = 0; i < count; i++) {
        if (words[i] == string) {
            return i;
        }
    }
    return otherwise;
}

uint32_t pprof_thread_named(struct pprof_tables *tables, uint32_t name)
{
    struct thread thread = {.name = name, .is_java = true};
    return model_thread(tables->model, NAMED_THREAD_BIT | name, thread);
}

uint32_t pprof_context(struct pprof_tables *tables, const struct decoded_sample *sample,
                       uint32_t thread)
{
    uint32_t labels[LABEL_COUNT + 1] = {0}; /* the last takes labels that mean nothing here */
    for (size_t i = 0; i < sample->label_keys.count; i++) {
        uint32_t key = pprof_string(tables, (int64_t)sample->label_keys.items[i]);
        labels[position_of(key, tables->label_keys, LABEL_COUNT, LABEL_COUNT)] =
            pprof_string(tables, (int64_t)sample->label_texts.items[i]);
    }
    struct context context = {
        .thread = thread ? thread : pprof_thread_named(tables, labels[LABEL_THREAD]),
        .class_name = labels[LABEL_CLASS],
        .state = position_of(labels[LABEL_STATE], tables->state_names, STATE_COUNT, STATE_UNKNOWN),
        .tlab = position_of(labels[LABEL_TLAB], tables->tlab_names, TLAB_COUNT, TLAB_UNKNOWN),
    };
    return model_context(tables->model, context);
}

void pprof_tables_release(struct pprof_tables *tables)
{
    free(tables->strings.items);
    free(tables->frames.items);
    id_map_release(&tables->mappings);
    id_map_release(&tables->functions);
    id_map_release(&tables->locations);
}
