#include "analyzer/engine/reports/source/listing.h"

#include "analyzer/engine/model/spelling/language.h"
#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/source/outline.h"
#include "analyzer/engine/reports/source/rows.h"
#include "analyzer/engine/select/names.h"

#include <string.h>

/* The method on one side. */
struct subject {
    const struct model *model;
    bool *has_function; /* its overloads, and the lambdas in them */
    uint32_t function;  /* one that was asked for; NO_ID if the side lacks the method */
};

static const char *source_name(const struct model *model, uint32_t function)
{
    return model_text(model, model_spelling(model, function).name);
}

/* Java's lambda$run$0, or run{lambda#1} in the other languages. */
static bool is_lambda_of(const char *name, const char *method, struct arena *arena)
{
    size_t class_length = name_class_length(method);
    if (strncmp(name, method, class_length) != 0) {
        return false;
    }
    const char *own = method + class_length + (class_length > 0);
    own = strcmp(own, "<init>") == 0 ? "new" : own;
    return (text_starts_with(name, method) && text_starts_with(name + strlen(method), "{lambda")) ||
           text_starts_with(name + class_length, arena_format(arena, ".lambda$%s$", own));
}

static bool find_subject(struct subject *subject, const struct view *view, const char *method,
                         struct arena *arena, struct error *error)
{
    const struct model *model = view->model;
    size_t count = model->functions.keys.count;
    const bool *is_named = view_find_method(view, method, arena, error);
    *subject = (struct subject){model, ARENA_NEW(arena, bool, count), NO_ID};
    if (!subject->has_function) {
        return error_out_of_memory(error);
    }
    for (uint32_t id = 0; is_named && id < count; id++) {
        if (is_named[id] && subject->function == NO_ID) {
            subject->function = id;
        } else if (is_named[id] &&
                   strcmp(source_name(model, id), source_name(model, subject->function)) != 0 &&
                   !source_is_shared(model, subject->function, id)) {
            subject->function = NO_ID;
            return error_set(error, NULL, "'%s' matches methods of several source files", method);
        }
    }
    /* A lambda's name does not say which overload it is in. */
    bool takes_lambdas = !strchr(method, '(');
    for (uint32_t id = 0; is_named && id < count; id++) {
        subject->has_function[id] =
            is_named[id] ||
            (takes_lambdas &&
             is_lambda_of(source_name(model, id), source_name(model, subject->function), arena));
    }
    return is_named != NULL;
}

static struct place place_of_line(const struct listing *listing, uint32_t line)
{
    const struct source_text *text = listing->text;
    if (text && text->language == SOURCE_KOTLIN && line > text->line_count) {
        return (struct place){PLACE_INLINED, 0};
    }
    return (struct place){line ? PLACE_LINE : PLACE_NO_LINE, line};
}

static void add_side(struct listing *listing, const struct subject *subjects, enum side side,
                     struct arena *arena)
{
    const struct model *model = subjects[side].model;
    uint32_t *line_of_frame = ARENA_NEW(arena, uint32_t, model->frames.keys.count);
    for (uint32_t id = 0; line_of_frame && id < model->frames.keys.count; id++) {
        const struct frame *frame = model_frame_at(model, id);
        line_of_frame[id] = NO_ID;
        if (subjects[side].has_function[frame->function]) {
            line_of_frame[id] =
                line_costs_place(&listing->costs, place_of_line(listing, frame->line));
        }
        if (side == SIDE_BEFORE && line_of_frame[id] != NO_ID) {
            listing->costs.lines.items[line_of_frame[id]].before_line = frame->line;
        }
    }
    if (line_of_frame) {
        line_costs_add(&listing->costs, listing->views[side], side, line_of_frame);
    }
}

static void add_lines(struct listing *listing, struct line_range lines)
{
    for (uint32_t line = lines.first; line > 0 && line <= lines.last; line++) {
        line_costs_place(&listing->costs, (struct place){PLACE_LINE, line});
    }
}

static void widen(struct line_range *range, uint32_t line, uint32_t line_count)
{
    if (line > 1 && line <= line_count) {
        range->first = range->first && range->first < line ? range->first : line;
        range->last = range->last > line ? range->last : line;
    }
}

static void add_declarations(struct listing *listing, const struct subject *subject,
                             struct arena *arena)
{
    const struct model *model = subject->model;
    struct line_range *known = ARENA_NEW(arena, struct line_range, model->functions.keys.count);
    for (uint32_t id = 0; known && id < model->frames.keys.count; id++) {
        const struct frame *frame = model_frame_at(model, id);
        widen(&known[frame->function], frame->line, listing->text->line_count);
    }
    for (uint32_t id = 0; known && id < model->functions.keys.count; id++) {
        if (subject->has_function[id]) {
            widen(&known[id], model_function_at(model, id)->first_line, listing->text->line_count);
            add_lines(listing, source_method_lines(listing->text, model, id, known[id], arena));
        }
    }
}

static bool is_shown_anyway(const struct listing *listing, const struct line_cost *line)
{
    for (size_t column = 0; !listing->compares_lines && column < MAX_LISTED_METRICS; column++) {
        if (line->amounts[SIDE_AFTER][column].value > 0) {
            return true;
        }
    }
    return listing->compares_lines && line_has_cost(line);
}

/* Keeps the lines that have a cost, and those of the declarations that are near enough to one. */
static void keep_lines(struct listing *listing, size_t declared_count, size_t context,
                       struct arena *arena)
{
    struct line_costs *costs = &listing->costs;
    struct line_cost *lines = costs->lines.items;
    for (size_t i = 0; i < costs->lines.count; i++) {
        lines[i].is_declared = i < declared_count;
    }
    line_costs_sort(costs);
    bool *is_kept = ARENA_NEW(arena, bool, costs->lines.count);
    for (size_t pass = 0; is_kept && pass < 2; pass++) {
        const struct line_cost *costly = NULL;
        for (size_t step = 0; step < costs->lines.count; step++) {
            size_t i = pass == 0 ? step : costs->lines.count - 1 - step;
            bool has_cost = is_shown_anyway(listing, &lines[i]);
            costly = has_cost && lines[i].place.kind == PLACE_LINE ? &lines[i] : costly;
            uint32_t distance = costly ? costly->place.line - lines[i].place.line : 0;
            bool is_near =
                context == ALL_LINES || (costly && (pass == 0 ? -distance : distance) <= context);
            is_kept[i] |= has_cost || (lines[i].is_declared && is_near);
        }
    }
    size_t count = 0;
    for (size_t i = 0; is_kept && i < costs->lines.count; i++) {
        if (is_kept[i]) {
            lines[count++] = lines[i];
        }
    }
    costs->lines.count = count;
}

static void choose_metrics(struct line_costs *costs, enum metric chosen)
{
    static const enum metric USUAL[] = {METRIC_CPU, METRIC_WALL, METRIC_ALLOC, METRIC_LOCK};
    bool is_usual = false;
    for (size_t i = 0; i < COUNT_OF(USUAL); i++) {
        costs->metrics[costs->metric_count++] = USUAL[i];
        is_usual |= USUAL[i] == chosen;
    }
    if (!is_usual) {
        costs->metrics[costs->metric_count++] = chosen;
    }
}

static void describe(const struct listing *listing, const struct subject *subject,
                     struct found_source found, struct result *result)
{
    struct arena *arena = &result->arena;
    const struct view *before = listing->views[SIDE_BEFORE];
    const struct view *after = listing->views[SIDE_AFTER];
    const char *name = source_name(subject->model, subject->function);
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    record_text(record, (struct column){.key = "method", .title = "Method"}, name);
    record_text(record, (struct column){.key = "file", .title = "Source"},
                found.text ? found.text->path : NULL);
    record_number(record, (struct column){"source_fits", NULL, UNIT_BOOLEAN, 0},
                  found.text ? !found.misfit : (double)NAN);
    record_text(record, (struct column){.title = "Before"},
                before ? view_argument(before, arena) : NULL);
    record_text(record, (struct column){.title = before ? "After" : "Input"},
                view_argument(after, arena));
    describe_window(after, record);
    if (!found.text) {
        result_note(result, "The source of %s was not found. %s", name, found.search);
    } else if (found.misfit) {
        result_note(result,
                    "The source does not fit the recording: %s. The costs may stand beside the "
                    "wrong lines; give the version that was built with --src.",
                    found.misfit);
    }
}

static void note_gaps(const struct listing *listing, struct result *result)
{
    const struct line_costs *costs = &listing->costs;
    if (!line_has_cost(&costs->whole)) {
        result_note(result, "No sample of this selection runs through the method.");
    }
    for (size_t i = 0; i < costs->lines.count; i++) {
        if (costs->lines.items[i].place.kind == PLACE_NO_LINE) {
            result_note(result, "Some samples have no line number: the method is native or was "
                                "compiled without them, or the input's format has none.");
        }
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (listing->views[side]) {
            describe_input(listing->views[side], result);
        }
    }
}

bool source_listing(const struct view *before, const struct view *after,
                    const struct listing_options *options, struct result *result,
                    struct error *error)
{
    struct arena *arena = &result->arena;
    struct subject subjects[SIDE_COUNT] = {{.function = NO_ID}};
    bool had_method =
        before && find_subject(&subjects[SIDE_BEFORE], before, options->method, arena, error);
    bool has_method = find_subject(&subjects[SIDE_AFTER], after, options->method, arena, error);
    if (arena->failed || (!had_method && !has_method)) {
        return arena->failed && error_out_of_memory(error);
    }
    const struct subject *shown = &subjects[has_method ? SIDE_AFTER : SIDE_BEFORE];
    struct found_source found =
        options->finder->find(options->finder, shown->model, shown->function, arena);
    struct listing listing = {{before, after},
                              .text = found.text,
                              .compares_lines = before != NULL,
                              .has_one_metric = options->has_one_metric};
    choose_metrics(&listing.costs, after->metric);
    if (found.text) {
        add_declarations(&listing, shown, arena);
    }
    size_t declared_count = listing.costs.lines.count;
    if (before) {
        add_side(&listing, subjects, SIDE_BEFORE, arena);
    }
    add_side(&listing, subjects, SIDE_AFTER, arena);
    keep_lines(&listing, declared_count, options->context, arena);
    describe(&listing, shown, found, result);
    listing_add_total(&listing, result);
    listing_add_rows(&listing, result);
    note_gaps(&listing, result);
    arena->failed |= listing.costs.failed;
    line_costs_release(&listing.costs);
    return true;
}
