/* Collapsed stacks: "root;caller;leaf 42" on each line. The numbers have no unit. */
#include "analyzer/formats/collapsed/lines.h"
#include "analyzer/formats/foreign_names.h"
#include "analyzer/formats/weights.h"
#include "analyzer/input/reader.h"
#include "analyzer/input/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EXPANSION_LIMIT ((size_t)2 << 30)
#define THREAD_MARK "tid="
#define MAX_FRACTION 1e9 /* beside larger values, fractions are rounded */

enum {
    MAX_STACK_DEPTH = 65536
};

struct collapsed {
    struct model *model;
    struct interner spellings; /* frames as the file writes them */
    ARRAY(uint32_t) frames_by_spelling;
    ARRAY(uint32_t) stack;
    bool has_two_counts; /* before and after, as difffolded.pl writes them */
    bool takes_first_count;
    int64_t per_sample; /* the value of one sample, or 0 */
};

static bool split_values(const struct collapsed *file, struct piece *line, double *value)
{
    double first = 0;
    bool has_values = piece_split_value(line, value) &&
                      (!file->has_two_counts || piece_split_value(line, &first));
    *value = file->takes_first_count ? first : *value;
    return has_values;
}

/* Whether every stack has two numbers. One that has may only end in a name such as "Worker 2". */
static bool has_two_counts(struct piece text)
{
    bool has_stacks = false;
    double value;
    for (struct piece line; piece_next_line(&text, &line);) {
        if (piece_split_value(&line, &value) && line.size > 0) {
            if (!piece_split_value(&line, &value)) {
                return false;
            }
            has_stacks = true;
        }
    }
    return has_stacks;
}

static struct piece decode(struct bytes raw, struct arena *arena)
{
    struct bytes text = text_decode(raw, arena);
    return (struct piece){(const char *)text.data, text.size};
}

static bool recognizes(struct bytes head)
{
    struct arena arena = {0};
    struct piece text = decode(head, &arena);
    bool is_binary = memchr(text.start, '\0', text.size) != NULL;
    size_t stacks = 0;
    size_t lone_frames = 0;
    size_t others = 0;
    double value;
    for (struct piece line; piece_next_line(&text, &line);) {
        bool has_value = piece_split_value(&line, &value) && line.size > 0;
        if (has_value && memchr(line.start, ';', line.size)) {
            stacks++;
        } else if (has_value && !memchr(line.start, ' ', line.size)) {
            lone_frames++;
        } else {
            others++;
        }
    }
    arena_release(&arena);
    return !is_binary && (stacks > 0 ? stacks + lone_frames >= others : lone_frames > 0 && !others);
}

static uint32_t find_frame(struct collapsed *file, struct piece spelling)
{
    uint32_t id = interner_add(&file->spellings, spelling.start, spelling.size);
    if (id == file->frames_by_spelling.count) {
        char *name = strndup(spelling.start, spelling.size);
        file->model->failed |=
            !name || !ARRAY_APPEND(&file->frames_by_spelling, foreign_frame(file->model, name));
        free(name);
    }
    file->model->failed |= id >= file->frames_by_spelling.count;
    return file->model->failed ? 0 : file->frames_by_spelling.items[id];
}

/* Takes a first frame such as "[main tid=42]" or "[tid=42]" off the line, and returns its thread.
 */
static uint32_t split_thread(struct model *model, struct piece *line)
{
    struct piece rest = *line;
    struct piece frame = piece_take_frame(&rest);
    const char *mark = memmem(frame.start, frame.size, THREAD_MARK, strlen(THREAD_MARK));
    if (!mark || *frame.start != '[' || rest.size == 0) {
        return 0;
    }
    const char *end = mark > frame.start + 1 ? mark : frame.start + frame.size - 1;
    struct piece text =
        piece_trim((struct piece){frame.start + 1, (size_t)(end - frame.start) - 1});
    uint32_t name = model_string_sized(model, text.start, text.size);
    *line = rest;
    return model_thread(model, name, (struct thread){.name = name, .is_java = true});
}

static uint32_t read_stack(struct collapsed *file, struct piece line)
{
    struct model *model = file->model;
    size_t excess = 0; /* at the root end */
    for (struct piece rest = line; line.size > MAX_STACK_DEPTH && rest.size > 0;) {
        excess += piece_take_frame(&rest).size > 0;
    }
    excess = excess > MAX_STACK_DEPTH ? excess - MAX_STACK_DEPTH : 0;
    file->stack.count = 0;
    if (excess > 0 || line.size == 0) {
        uint32_t marker = model_marker_frame(model, excess ? TRUNCATED_FRAME_NAME : "[no stack]");
        model->failed |= !ARRAY_APPEND(&file->stack, marker);
    }
    while (line.size > 0) {
        struct piece frame = piece_take_frame(&line);
        if (frame.size > 0 && excess > 0) {
            excess--;
        } else if (frame.size > 0) {
            model->failed |= !ARRAY_APPEND(&file->stack, find_frame(file, frame));
        }
    }
    uint32_t *frames = file->stack.items;
    for (size_t i = 0, depth = file->stack.count; i < depth / 2; i++) {
        uint32_t outer = frames[i];
        frames[i] = frames[depth - 1 - i];
        frames[depth - 1 - i] = outer;
    }
    return model_stack(model, frames, file->stack.count);
}

static void add_line(struct collapsed *file, struct piece line, double value)
{
    struct model *model = file->model;
    uint32_t context = model_simple_context(model, split_thread(model, &line), 0, 0);
    double parts = value * (model->events[EVENT_CPU].unit == UNIT_NUMBER ? FRACTION_PARTS : 1);
    struct event event = {.value = llround(fmax(1, fmin(parts, MAX_VALUE))),
                          .samples = weights_samples(value, file->per_sample),
                          .stack = read_stack(file, line),
                          .context = context};
    model_add_event(model, EVENT_CPU, event);
}

/* Whole numbers and fractions from several files are added up as fractions. */
static void choose_unit(struct model *model, const struct weights *weights)
{
    struct events *events = &model->events[EVENT_CPU];
    bool has_room = fmax(weights->largest, (double)events->largest_value) <= MAX_FRACTION;
    if (events->unit == UNIT_NUMBER) {
        return;
    }
    if (!weights->has_fractions || !has_room || (events->length && events->unit != UNIT_COUNT)) {
        model_set_unit(model, EVENT_CPU, UNIT_COUNT);
        return;
    }
    for (size_t i = 0; i < events->length; i++) {
        events->value[i] *= (int64_t)FRACTION_PARTS;
    }
    events->unit = UNIT_NUMBER;
}

/* Decides from all of the file's numbers what they are. */
static void weigh(struct collapsed *file, struct piece text, const char *path)
{
    struct model *model = file->model;
    struct weights weights = {0};
    bool is_marked = false;
    double value;
    for (struct piece line; piece_next_line(&text, &line);) {
        if (split_values(file, &line, &value)) {
            weights_add(&weights, value);
            is_marked |=
                line.size == strlen(WEIGHTS_MARK) && !memcmp(line.start, WEIGHTS_MARK, line.size);
        }
    }
    file->per_sample = is_marked ? 0 : weights_per_sample(&weights, true);
    choose_unit(model, &weights);
    model->events[EVENT_CPU].title = file->per_sample == 1 ? "Samples" : "Weight";
    if (file->per_sample == 0) {
        model_limit_error_basis(model, EVENT_CPU, ERROR_UNKNOWN);
        model_warn(model,
                   "The numbers in %s look like weights, and not like counts of samples. So the "
                   "error is not known, and no change is marked as significant.",
                   path);
    } else if (file->per_sample > 1) {
        model_warn(model,
                   "The numbers in %s are all multiples of %s, which is taken as the weight of one "
                   "sample.",
                   path, quantity_format((double)file->per_sample, UNIT_COUNT).text);
    }
}

/* Two counts are like two sample types. False if --metric names a type that the file lacks. */
static bool choose_count(struct collapsed *file, struct piece text, const char *path)
{
    struct model *model = file->model;
    const char *type = model->wanted_type;
    file->has_two_counts = has_two_counts(text);
    if (!file->has_two_counts) {
        return !type;
    }
    if (!type) {
        model_warn(model,
                   "%s has two counts a line, as from difffolded.pl. This is the second; --metric "
                   "before shows the first.",
                   path);
        return true;
    }
    model->offered_types = model_string(model, "before, after");
    file->takes_first_count = strcmp(type, "before") == 0;
    return file->takes_first_count || strcmp(type, "after") == 0;
}

/* Returns the number of lines that are no stacks. */
static size_t add_lines(struct collapsed *file, struct piece text)
{
    struct model *model = file->model;
    unsigned wanted_events = model->wanted_events;
    model->wanted_events |= model->wanted_type ? ALL_EVENTS : 0;
    size_t skipped = 0;
    double value;
    for (struct piece line; !model->failed && piece_next_line(&text, &line);) {
        if (!split_values(file, &line, &value)) {
            skipped++;
        } else if (value > 0) {
            add_line(file, line, value);
        }
    }
    model->wanted_events = wanted_events;
    return skipped;
}

static bool read_collapsed(struct source *source, struct model *model, struct error *error)
{
    struct bytes raw;
    if (!source_contents(source, EXPANSION_LIMIT, &raw, error)) {
        return false;
    }
    struct arena arena = {0};
    struct collapsed file = {.model = model};
    struct piece text = decode(raw, &arena);
    size_t skipped = 0;
    if (choose_count(&file, text, source_path(source))) {
        model->is_untimed = model->has_wanted_type = true;
        weigh(&file, text, source_path(source));
        skipped = add_lines(&file, text);
    }
    if (skipped > 0) {
        model_warn(model, "%s: skipped %zu line%s without a plain number at the end.",
                   source_path(source), skipped, skipped == 1 ? "" : "s");
    }
    if (source_damage(source)) {
        model_warn(model, "%s is read only in part, as %s.", source_path(source),
                   source_damage(source));
    }
    model->failed |= arena.failed;
    free(file.stack.items);
    free(file.frames_by_spelling.items);
    interner_release(&file.spellings);
    arena_release(&arena);
    return true;
}

const struct reader collapsed_reader = {
    .name = "collapsed stacks",
    .evidence = READER_LINES,
    .recognizes = recognizes,
    .read = read_collapsed,
};
