/* The .cpuprofile of Chrome DevTools and Node.js. */
#include "analyzer/engine/model/checkpoint.h"
#include "analyzer/formats/json_document.h"
#include "analyzer/input/reader.h"
#include "analyzer/input/text.h"
#include "base/id_map.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#define SIZE_LIMIT ((size_t)512 << 20)
#define MAX_TIME_US 4e15

/* Each sampled node becomes a whole stack, so a deep tree could take memory out of proportion. */
enum {
    MAX_STACK_DEPTH = 4096
};

struct call_node {
    uint32_t frame;
    uint32_t parent; /* its index + 1, or 0 */
    uint32_t stack;  /* 0 until it is needed */
    bool is_root;
    bool is_idle;
};

struct profile {
    struct model *model;
    struct arena arena;
    struct id_map indexes;
    struct call_node *nodes;
};

static bool recognizes(struct bytes head)
{
    struct arena arena = {0};
    struct bytes text = text_decode(head, &arena);
    size_t start = 0;
    while (start < text.size && isspace(text.data[start])) {
        start++;
    }
    bool is_profile = start < text.size && text.data[start] == '{' &&
                      memmem(text.data, text.size, "\"nodes\"", strlen("\"nodes\"")) &&
                      memmem(text.data, text.size, "\"callFrame\"", strlen("\"callFrame\""));
    arena_release(&arena);
    return is_profile;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static uint32_t index_of(const struct profile *profile, const json_t *id)
{
    return id_map_get(&profile->indexes, (uint64_t)json_integer_value(id));
}

static struct call_node make_node(struct model *model, const json_t *call_frame)
{
    const char *name = text_at(call_frame, "functionName");
    struct function function = {.name = model_string(model, *name ? name : "(anonymous)"),
                                .file = model_string(model, text_at(call_frame, "url"))};
    json_int_t line = json_integer_value(json_object_get(call_frame, "lineNumber"));
    return (struct call_node){
        .frame =
            model_frame(model, model_function(model, function), line > 0 ? (uint32_t)line + 1 : 0),
        .is_root = strcmp(name, "(root)") == 0,
        .is_idle = strcmp(name, "(idle)") == 0,
    };
}

static void read_nodes(struct profile *profile, const json_t *nodes)
{
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        profile->nodes[i] = make_node(profile->model, json_object_get(node, "callFrame"));
        uint64_t id = (uint64_t)json_integer_value(json_object_get(node, "id"));
        profile->model->failed |= !id_map_set(&profile->indexes, id, (uint32_t)i);
    }
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *parent = json_object_get(json_array_get(nodes, i), "parent");
        const json_t *children = json_object_get(json_array_get(nodes, i), "children");
        if (parent) {
            profile->nodes[i].parent = index_of(profile, parent) + 1;
        }
        for (size_t j = 0; j < json_array_size(children); j++) {
            uint32_t child = index_of(profile, json_array_get(children, j));
            if (child != NO_ID) {
                profile->nodes[child].parent = (uint32_t)i + 1;
            }
        }
    }
}

static uint32_t stack_of(struct profile *profile, uint32_t index)
{
    struct call_node *leaf = &profile->nodes[index];
    if (!leaf->stack) {
        uint32_t frames[MAX_STACK_DEPTH + 1];
        size_t depth = 0;
        const struct call_node *node = leaf;
        for (; node && !node->is_root && depth <= MAX_STACK_DEPTH; depth++) {
            frames[depth] = node->frame;
            node = node->parent ? &profile->nodes[node->parent - 1] : NULL;
        }
        if (depth > MAX_STACK_DEPTH) {
            frames[MAX_STACK_DEPTH] = model_marker_frame(profile->model, TRUNCATED_FRAME_NAME);
        }
        leaf->stack = model_stack(profile->model, frames, depth);
    }
    return leaf->stack;
}

static int64_t nanoseconds_of(double microseconds)
{
    return llround(fmax(0, fmin(microseconds, MAX_TIME_US)) * (double)NS_PER_MICROSECOND);
}

/* A sample lasts until the next one, and the last until the profile's end. */
static bool read_samples(struct profile *profile, const json_t *document)
{
    const json_t *samples = json_object_get(document, "samples");
    const json_t *deltas = json_object_get(document, "timeDeltas");
    double start_us = json_number_value(json_object_get(document, "startTime"));
    double end_us = json_number_value(json_object_get(document, "endTime"));
    size_t count = json_array_size(samples);
    if (!json_is_array(samples) || json_array_size(deltas) != count) {
        return false;
    }
    double time_us = start_us + json_number_value(json_array_get(deltas, 0));
    for (size_t i = 0; i < count; i++) {
        uint32_t index = index_of(profile, json_array_get(samples, i));
        if (index == NO_ID) {
            return false;
        }
        double length_us =
            i + 1 < count ? json_number_value(json_array_get(deltas, i + 1)) : end_us - time_us;
        if (!profile->nodes[index].is_idle) {
            struct event event = {.time_ns = nanoseconds_of(time_us),
                                  .value = nanoseconds_of(length_us),
                                  .stack = stack_of(profile, index)};
            model_add_event(profile->model, EVENT_CPU, event);
        }
        time_us += length_us;
    }
    model_add_span(profile->model, nanoseconds_of(start_us), nanoseconds_of(fmax(end_us, time_us)));
    return true;
}

static bool read_document(struct profile *profile, const char *path, struct bytes raw,
                          struct error *error)
{
    struct bytes text = text_decode(raw, &profile->arena);
    json_t *document = document_read(text, path, error);
    if (!document) {
        return false;
    }
    const json_t *nodes = json_object_get(document, "nodes");
    profile->nodes = ARENA_NEW(&profile->arena, struct call_node, json_array_size(nodes));
    bool is_read = false;
    if (profile->nodes) {
        read_nodes(profile, nodes);
        is_read = read_samples(profile, document) ||
                  error_set(error, path, "its samples, timeDeltas and nodes do not match");
    }
    json_decref(document);
    return profile->nodes ? is_read : error_out_of_memory(error);
}

static bool read_cpuprofile(struct source *source, struct model *model, struct error *error)
{
    struct bytes raw;
    if (!source_contents(source, SIZE_LIMIT, &raw, error)) {
        return false;
    }
    if (raw.size > SIZE_LIMIT) {
        return error_set(error, source_path(source), "it is past the limit of 512 MiB for JSON");
    }
    struct profile profile = {.model = model};
    model_set_unit(model, EVENT_CPU, UNIT_NANOSECONDS);
    struct checkpoint before = checkpoint_take(model);
    bool is_read = read_document(&profile, source_path(source), raw, error);
    if (!is_read) {
        checkpoint_restore(&before, model);
    } else if (source_damage(source)) {
        model_warn(model, "%s reads to its end, but %s, so its numbers may be wrong.",
                   source_path(source), source_damage(source));
    }
    id_map_release(&profile.indexes);
    model->failed |= profile.arena.failed;
    arena_release(&profile.arena);
    return is_read;
}

const struct reader cpuprofile_reader = {
    .name = ".cpuprofile",
    .evidence = READER_STRUCTURE,
    .recognizes = recognizes,
    .read = read_cpuprofile,
};
