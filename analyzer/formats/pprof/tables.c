#include "analyzer/formats/pprof/tables.h"

#include "analyzer/formats/demangle.h"
#include "analyzer/formats/foreign_names.h"
#include "profile/format.h"

#include <inttypes.h>
#include <stdio.h>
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

/* Lists that do not fit together, or lines that do not rise, count as no fingerprint. */
static uint32_t make_code(struct model *model, const Pprof__Function *source)
{
    size_t count = source->n_line_step;
    if (!source->fingerprint || count == 0 || source->line_hash.len != count * LINE_HASH_SIZE) {
        return 0;
    }
    struct code *code = malloc(code_size(count));
    if (!code) {
        model->failed = true;
        return 0;
    }
    *code = (struct code){source->fingerprint, (uint32_t)count};
    uint64_t number = (uint64_t)model_clamp(source->start_line);
    bool is_rising = true;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *hash = source->line_hash.data + i * LINE_HASH_SIZE;
        number += source->line_step[i];
        is_rising &= number < EARLIER_LINE_BIT && (i == 0 || source->line_step[i] > 0);
        code->lines[i] = (struct code_line){(uint32_t)number, hash[0] | (uint32_t)hash[1] << 8};
    }
    uint32_t id = is_rising ? model_code(model, code) : 0;
    free(code);
    return id;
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
        .signature = pprof_string(tables, source->signature),
        .first_line = source->start_line > 0 ? (uint32_t)source->start_line : 0,
        .code = make_code(tables->model, source),
    };
    function.name = name;
    if (function.kind == FUNCTION_PLAIN) {
        function = foreign_function(tables->model, function);
    } else if (function.kind != FUNCTION_JAVA) {
        function.name = demangle(tables->model, name);
    }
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
    model->failed |= scratch.failed;
    arena_release(&scratch);
    return model_frame(model, model_function(model, function), 0);
}

static uint32_t make_location(struct pprof_tables *tables, const Pprof__Location *location)
{
    struct model *model = tables->model;
    uint32_t binary =
        location->mapping_id ? look_up(tables, &tables->mappings, location->mapping_id) : 0;
    model->failed |= !ARRAY_RESERVE(&tables->frames, location->n_line);
    if (location->n_line == 0 || model->failed) {
        return make_unnamed_frame(model, binary);
    }
    for (size_t i = 0; i < location->n_line; i++) {
        const Pprof__Line *line = location->line[i];
        struct function function =
            *model_function_at(model, look_up(tables, &tables->functions, line->function_id));
        function.binary = function.binary ? function.binary : binary;
        tables->frames.items[i] =
            model_frame(model, model_function(model, function), foreign_line(line->line));
    }
    if (location->n_line == 1) {
        return tables->frames.items[0];
    }
    return INLINED_BIT | model_stack(model, tables->frames.items, location->n_line);
}

void pprof_tables_add(struct pprof_tables *tables, const Pprof__Profile *batch)
{
    struct model *model = tables->model;
    for (size_t i = 0; i < batch->n_string_table; i++) {
        ProtobufCBinaryData text = batch->string_table[i];
        uint32_t string = model_string_sized(model, (const char *)text.data, text.len);
        model->failed |= !ARRAY_APPEND(&tables->strings, string);
    }
    for (size_t i = 0; i < batch->n_sample_type; i++) {
        model->failed |=
            !ARRAY_APPEND(&tables->sample_types, pprof_string(tables, batch->sample_type[i]->type));
    }
    for (size_t i = 0; i < batch->n_mapping; i++) {
        const Pprof__Mapping *mapping = batch->mapping[i];
        uint32_t name = pprof_string(tables, mapping->filename);
        model->failed |= !id_map_set(&tables->mappings, mapping->id, name);
    }
    for (size_t i = 0; i < batch->n_function; i++) {
        uint32_t function = make_function(tables, batch->function[i]);
        /* Early versions of Pyroscope for .NET leave out the ids, and mean the position. */
        uint64_t id = batch->function[i]->id ? batch->function[i]->id : i + 1;
        model->failed |= !id_map_set(&tables->functions, id, function);
    }
    for (size_t i = 0; i < batch->n_location; i++) {
        uint32_t location = make_location(tables, batch->location[i]);
        if (tables->known_stacks.count > 0 &&
            id_map_get(&tables->locations, batch->location[i]->id) != NO_ID) {
            key_index_release(&tables->known_stacks);
        }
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

size_t pprof_column(const struct pprof_tables *tables, const char *name)
{
    uint32_t wanted = name && *name ? model_find_string(tables->model, name) : NO_ID;
    for (size_t i = 0; i < tables->sample_types.count; i++) {
        if (tables->sample_types.items[i] == wanted) {
            return i;
        }
    }
    return NO_COLUMN;
}

uint32_t pprof_thread_named(struct pprof_tables *tables, uint32_t name)
{
    struct thread thread = {.name = name, .is_java = true};
    return model_thread(tables->model, NAMED_THREAD_BIT | name, thread);
}

/* pprof takes a number without a unit to be in bytes for two keys, and else in units of its key. */
static struct label number_label(struct pprof_tables *tables, uint32_t key,
                                 const Pprof__Label *label)
{
    struct model *model = tables->model;
    char text[sizeof "-9223372036854775808"];
    snprintf(text, sizeof text, "%" PRId64, label->num);
    uint32_t unit = pprof_string(tables, label->num_unit);
    if (!unit) {
        bool is_bytes = key == KEY_REQUEST || strcmp(model_text(model, key), "alignment") == 0;
        unit = is_bytes ? model_string(model, "bytes") : key;
    }
    return (struct label){key, model_string(model, text), unit};
}

void pprof_labels(struct pprof_tables *tables, const Pprof__Label *labels, size_t count,
                  uint32_t thread, struct label_list *list)
{
    uint32_t thread_name = 0;
    bool has_room = true;
    list->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct label label = {pprof_string(tables, labels[i].key),
                              pprof_string(tables, labels[i].str), 0};
        if (!labels[i].str && (labels[i].num || labels[i].num_unit)) {
            label = number_label(tables, label.key, &labels[i]);
        }
        if (label.key == KEY_THREAD && !label.number_unit) {
            thread_name = label.value;
        } else {
            has_room &= label_list_add(list, label);
        }
    }
    if (!has_room) {
        model_warn(tables->model, "A sample keeps only its first %d labels.", MAX_LABELS);
    }
    list->thread = thread ? thread : pprof_thread_named(tables, thread_name);
}

uint32_t pprof_context(struct pprof_tables *tables, const struct decoded_sample *sample,
                       uint32_t thread)
{
    struct label_list list;
    pprof_labels(tables, sample->labels.items, sample->labels.count, thread, &list);
    return model_context(tables->model, &list);
}

void pprof_tables_release(struct pprof_tables *tables)
{
    free(tables->strings.items);
    free(tables->sample_types.items);
    free(tables->frames.items);
    id_map_release(&tables->mappings);
    id_map_release(&tables->functions);
    id_map_release(&tables->locations);
    key_index_release(&tables->known_stacks);
    key_index_release(&tables->known_contexts);
    key_index_release(&tables->record_contexts);
}
