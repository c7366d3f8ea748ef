/* A speedscope file: a profile of all threads, and one of each, with samples in the order of time.
 */
#include "analyzer/engine/stats/tree.h"
#include "analyzer/formats/export_format.h"
#include "analyzer/formats/json_document.h"

struct profile {
    json_t *samples;
    json_t *weights;
    double total;
};

struct file {
    const struct view *view;
    struct arena arena;
    json_t *frames;
    json_t *profiles;
    uint32_t *frame_numbers; /* by the string of a method's name, + 1 */
    json_t **stacks;         /* by id; shared by the samples that have them */
};

static void append(struct file *file, json_t *array, json_t *value)
{
    file->arena.failed |= json_array_append_new(array, value) != 0;
}

/* json_pack's optional "s*" is not used, as it also leaves a string out if memory runs out. */
static json_t *frame_of(const struct model *model, uint32_t frame)
{
    const struct function *function = model_function_of(model, frame);
    const char *name = model_method_name(model, frame);
    if (!function->file) {
        return json_pack("{ss}", "name", name);
    }
    return json_pack("{ss ss}", "name", name, "file", model_text(model, function->file));
}

static json_t *stack_of(struct file *file, uint32_t id)
{
    const struct model *model = file->view->model;
    if (file->stacks[id]) {
        return json_incref(file->stacks[id]);
    }
    struct stack stack = view_stack(file->view, id);
    json_t *numbers = json_array();
    for (size_t i = stack.depth; i-- > 0;) {
        uint32_t name = model_shown_name(model, model_frame_at(model, stack.frames[i])->function);
        if (!file->frame_numbers[name]) {
            append(file, file->frames, frame_of(model, stack.frames[i]));
            file->frame_numbers[name] = (uint32_t)json_array_size(file->frames);
        }
        append(file, numbers, json_integer((json_int_t)file->frame_numbers[name] - 1));
    }
    file->stacks[id] = numbers;
    return numbers;
}

static void add_sample(struct file *file, struct profile *profile, uint32_t stack, double value)
{
    if (profile->total == 0) {
        *profile = (struct profile){json_array(), json_array(), 0};
    }
    if (!file->arena.failed) {
        append(file, profile->samples, stack_of(file, stack));
        append(file, profile->weights, json_real(value));
    }
    profile->total += value;
}

static void add_profile(struct file *file, const struct profile *profile, const char *name)
{
    const struct view *view = file->view;
    bool is_count = metric_unit(view->model, view->metric) == UNIT_COUNT;
    if (profile->total > 0) {
        append(file, file->profiles,
               json_pack("{ss ss ss si sf so so}", "type", "sampled", "name", name, "unit",
                         is_count ? "none" : metric_unit_name(view->model, view->metric),
                         "startValue", 0, "endValue", profile->total, "samples", profile->samples,
                         "weights", profile->weights));
    }
}

static void add_profiles(struct file *file)
{
    const struct model *model = file->view->model;
    const struct tally *tallies = tally_stacks(file->view, &file->arena);
    struct profile *by_thread = ARENA_NEW(&file->arena, struct profile, model->threads.count);
    if (file->arena.failed) {
        return;
    }
    struct profile whole = {0};
    for (uint32_t id = 0; id < model->stacks.keys.count; id++) {
        if (tallies[id].value > 0) {
            add_sample(file, &whole, id, tallies[id].value);
        }
    }
    struct sample sample;
    for (struct cursor cursor = view_cursor(file->view); cursor_next(&cursor, &sample);) {
        if (model->threads.items[sample.context->thread].name) {
            add_sample(file, &by_thread[sample.context->thread], sample.stack, sample.value);
        }
    }
    add_profile(file, &whole, "All threads");
    for (size_t id = 0; id < model->threads.count; id++) {
        add_profile(file, &by_thread[id], model_text(model, model->threads.items[id].name));
    }
}

static bool write_speedscope(const struct view *view, FILE *out, struct error *error)
{
    struct file file = {.view = view, .frames = json_array(), .profiles = json_array()};
    file.frame_numbers = ARENA_NEW(&file.arena, uint32_t, view->model->strings.keys.count);
    file.stacks = ARENA_NEW(&file.arena, json_t *, view->model->stacks.keys.count);
    add_profiles(&file);
    json_t *document = json_pack(
        "{ss ss ss s{so} so}", "$schema", "https://www.speedscope.app/file-format-schema.json",
        "exporter", "jvmprof " JVMPROF_VERSION, "name", metric_title(view->model, view->metric),
        "shared", "frames", file.frames, "profiles", file.profiles);
    bool is_whole = !file.arena.failed;
    arena_release(&file.arena);
    return document_write(document, is_whole, out, error);
}

const struct export_format speedscope_export = {
    .name = "speedscope",
    .extension = ".speedscope.json",
    .write = write_speedscope,
};
