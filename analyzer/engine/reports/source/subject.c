#include "analyzer/engine/reports/source/subject.h"

#include "analyzer/engine/model/spelling/language.h"
#include "analyzer/engine/select/names.h"

#include <string.h>

enum {
    NEARBY_LINES = 2
};

static const char *source_name(const struct model *model, uint32_t function)
{
    return model_text(model, model_spelling(model, function).name);
}

/* Java's lambda$run$0, Clojure's run/fn, or run{lambda#1} in the other languages. */
static bool is_lambda_of(const char *name, const char *method, struct arena *arena)
{
    size_t class_length = name_class_length(method);
    if (strncmp(name, method, class_length) != 0) {
        return false;
    }
    const char *own = method + class_length + (class_length > 0);
    const char *rest = text_starts_with(name, method) ? name + strlen(method) : "";
    return text_starts_with(rest, "{lambda") || text_starts_with(rest, "/fn") ||
           text_starts_with(name + class_length, arena_format(arena, ".lambda$%s$",
                                                              strcmp(own, "<init>") ? own : "new"));
}

bool subject_find(struct subject *subject, const struct view *view, const char *method,
                  struct arena *arena, struct error *error)
{
    const struct model *model = view->model;
    size_t count = model->functions.keys.count;
    const bool *is_named = view_find_method(view, method, arena, error);
    *subject = (struct subject){ARENA_NEW(arena, bool, count), NO_ID};
    if (!subject->has_function || !is_named) {
        return false;
    }
    /* A reader may also have left a function that no frame has, and that lacks its jar. */
    uint32_t first = NO_ID;
    for (uint32_t id = 0; id < model->frames.keys.count; id++) {
        uint32_t function = model_frame_at(model, id)->function;
        if (!is_named[function]) {
            continue;
        }
        first = first == NO_ID ? function : first;
        if (strcmp(source_name(model, function), source_name(model, first)) != 0 &&
            !source_is_shared(model, first, function)) {
            return error_set(error, NULL, "'%s' matches methods of several source files", method);
        }
    }
    if (first == NO_ID) {
        return error_set(error, NULL, "no sample has the method '%s'", method);
    }
    const char *name = source_name(model, first);
    /* A lambda's name does not say which overload it is in. */
    bool takes_lambdas = !strchr(method, '(');
    for (uint32_t id = 0; id < count; id++) {
        subject->has_function[id] =
            is_named[id] || (takes_lambdas && is_lambda_of(source_name(model, id), name, arena));
    }
    subject->function = first;
    return true;
}

static void widen(struct line_range *range, uint32_t line, uint32_t line_count)
{
    if (line > 0 && line <= line_count) {
        range->first = range->first && range->first < line ? range->first : line;
        range->last = range->last > line ? range->last : line;
    }
}

/* By function: the lines of the text that its frames have. */
static struct line_range *sampled_lines(const struct model *model, const struct source_text *text,
                                        struct arena *arena)
{
    struct line_range *ranges = ARENA_NEW(arena, struct line_range, model->functions.keys.count);
    for (uint32_t id = 0; ranges && id < model->frames.keys.count; id++) {
        const struct frame *frame = model_frame_at(model, id);
        widen(&ranges[frame->function], frame->line, text->line_count);
    }
    return ranges;
}

static void mark(bool *lines, struct line_range range)
{
    for (uint32_t line = range.first; line > 0 && line <= range.last; line++) {
        lines[line] = true;
    }
}

static bool lies_in(const bool *lines, struct line_range range)
{
    return range.first > 0 && lines[range.first] && lines[range.last];
}

const bool *subject_lines(const struct subject *subject, const struct model *model,
                          const struct source_text *text, const bool **declared,
                          struct arena *arena)
{
    struct line_range *known = sampled_lines(model, text, arena);
    bool *is_declared = ARENA_NEW(arena, bool, (size_t)text->line_count + 1);
    bool *is_taken = ARENA_NEW(arena, bool, (size_t)text->line_count + 1);
    if (arena->failed) {
        return NULL;
    }
    for (uint32_t id = 0; id < model->functions.keys.count; id++) {
        if (subject->has_function[id]) {
            widen(&known[id], model_function_at(model, id)->first_line, text->line_count);
            struct line_range lines = source_method_lines(text, model, id, known[id], arena);
            mark(is_declared, lines);
            mark(is_taken, lines);
        }
    }
    for (uint32_t id = 0; id < model->functions.keys.count; id++) {
        struct line_range lines = known[id];
        if (subject->has_function[id] && lines.first > 0 && !lies_in(is_declared, lines)) {
            lines.first = lines.first > NEARBY_LINES ? lines.first - NEARBY_LINES : 1;
            lines.last += NEARBY_LINES;
            lines.last = lines.last < text->line_count ? lines.last : text->line_count;
            mark(is_taken, lines);
        }
    }
    *declared = is_declared;
    return is_taken;
}

void subject_add_nested(struct subject *subject, const struct model *model,
                        const struct source_text *text, const bool *declared, struct arena *arena)
{
    const struct line_range *known =
        subject->function != NO_ID ? sampled_lines(model, text, arena) : NULL;
    const char *outer =
        known ? model_text(model, model_function_at(model, subject->function)->name) : "";
    size_t class_length = name_class_length(outer);
    for (uint32_t id = 0; known && id < model->functions.keys.count; id++) {
        const char *name = model_text(model, model_function_at(model, id)->name);
        bool is_made_up =
            strncmp(name, outer, class_length) == 0 && strchr(name + class_length, '$');
        subject->has_function[id] |= is_made_up && lies_in(declared, known[id]) &&
                                     source_is_shared(model, subject->function, id);
    }
}
