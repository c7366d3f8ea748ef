/* A profile for Chrome DevTools, which knows only one thread and only time. So the samples are laid
 * end to end, and a byte or an object counts as a microsecond. */
#include "analyzer/engine/select/cursor.h"
#include "analyzer/formats/export_format.h"
#include "analyzer/formats/json_document.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROOT_ID = 1,
    IDLE_ID = 2
};

struct call_node {
    json_t *children; /* owned by the node's object */
    json_t *hit_count;
};

struct profile {
    const struct view *view;
    struct arena arena;
    struct interner keys; /* a parent's id and a method's name, by id - 1 */
    ARRAY(struct call_node) by_index;
    uint32_t *leaves; /* by stack */
    json_t *nodes;
    json_t *samples;
    json_t *deltas;
    double exact_end_us;
    json_int_t last_us;
};

static void append(struct profile *profile, json_t *array, json_t *value)
{
    profile->arena.failed |= json_array_append_new(array, value) != 0;
}

/* DevTools tells functions apart by name, script and line, so all get the same script and line. */
static uint32_t find_node(struct profile *profile, uint32_t parent, uint32_t name_key,
                          const char *name, const char *file)
{
    const uint32_t key[] = {parent, name_key};
    uint32_t index = interner_add(&profile->keys, key, sizeof key);
    if (index == profile->by_index.count) {
        struct call_node node = {json_array(), json_integer(0)};
        append(profile, profile->nodes,
               json_pack("{sI s{ss ss ss si si} so so}", "id", (json_int_t)index + 1, "callFrame",
                         "functionName", name, "scriptId", "0", "url", file, "lineNumber", 0,
                         "columnNumber", 0, "hitCount", node.hit_count, "children", node.children));
        profile->arena.failed |= !ARRAY_APPEND(&profile->by_index, node);
        if (parent && !profile->arena.failed) {
            append(profile, profile->by_index.items[parent - 1].children, json_integer(index + 1));
        }
    }
    profile->arena.failed |= index == NO_ID;
    return index + 1;
}

static uint32_t find_leaf(struct profile *profile, uint32_t id)
{
    const struct model *model = profile->view->model;
    if (!profile->leaves[id]) {
        struct stack stack = view_stack(profile->view, id);
        uint32_t node = ROOT_ID;
        for (size_t i = stack.depth; i-- > 0 && !profile->arena.failed;) {
            const struct function *function = model_function_of(model, stack.frames[i]);
            uint32_t name =
                model_shown_name(model, model_frame_at(model, stack.frames[i])->function);
            node = find_node(profile, node, name, model_text(model, name),
                             model_text(model, function->file));
        }
        profile->leaves[id] = node;
    }
    return profile->leaves[id];
}

/* A sample lasts until the next one starts. */
static void add_sample(struct profile *profile, uint32_t node, double length_us)
{
    json_int_t start_us = llround(profile->exact_end_us);
    append(profile, profile->samples, json_integer(node));
    append(profile, profile->deltas, json_integer(start_us - profile->last_us));
    profile->last_us = start_us;
    profile->exact_end_us += length_us;
    if (!profile->arena.failed) {
        json_t *hit_count = profile->by_index.items[node - 1].hit_count;
        json_integer_set(hit_count, json_integer_value(hit_count) + 1);
    }
}

static bool write_cpuprofile(const struct view *view, FILE *out, struct error *error)
{
    struct profile profile = {
        .view = view, .nodes = json_array(), .samples = json_array(), .deltas = json_array()};
    profile.leaves = ARENA_NEW(&profile.arena, uint32_t, view->model->stacks.keys.count);
    find_node(&profile, 0, NO_ID, "(root)", "");
    find_node(&profile, ROOT_ID, NO_ID, "(idle)", "");
    bool is_time = metric_unit(view->model, view->metric) == UNIT_NANOSECONDS;
    struct sample sample;
    struct cursor cursor = view_cursor(view);
    while (!profile.arena.failed && cursor_next(&cursor, &sample)) {
        add_sample(&profile, find_leaf(&profile, sample.stack),
                   is_time ? sample.value / (double)NS_PER_MICROSECOND : sample.value);
    }
    add_sample(&profile, IDLE_ID, 0); /* ends the last real one */
    json_t *document =
        json_pack("{so si sI so so}", "nodes", profile.nodes, "startTime", 0, "endTime",
                  profile.last_us, "samples", profile.samples, "timeDeltas", profile.deltas);
    bool is_whole = !profile.arena.failed;
    free(profile.by_index.items);
    interner_release(&profile.keys);
    arena_release(&profile.arena);
    return document_write(document, is_whole, out, error);
}

const struct export_format cpuprofile_export = {
    .name = "cpuprofile",
    .extension = ".cpuprofile",
    .write = write_cpuprofile,
};
