#include "analyzer/engine/reports/source/listing.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/source/rows.h"
#include "analyzer/engine/reports/source/subject.h"
#include "analyzer/engine/stats/builds/lines.h"

#include <math.h>

struct side_of_listing {
    struct view view; /* under the later build's names and lines */
    const struct model *recorded;
    struct subject subject;
};

static struct place place_of_line(const struct listing *listing, uint32_t line)
{
    const struct source_text *text = listing->text;
    if (text && text->language == SOURCE_KOTLIN && line > text->line_count) {
        return (struct place){PLACE_INLINED, 0};
    }
    return (struct place){line ? PLACE_LINE : PLACE_NO_LINE, line};
}

/* Whether the later build has nothing for this line of a function of the earlier one. */
static bool is_gone(const struct builds *builds, uint32_t function, uint32_t line)
{
    const struct pairing *pairing = &builds->sides[SIDE_BEFORE].functions[function];
    if (pairing->partner == NO_ID) {
        return !pairing->is_unmatched || (line & EARLIER_LINE_BIT);
    }
    return lines_find(side_code(&builds->sides[SIDE_AFTER], pairing->partner), line) == NO_ID;
}

static struct place place_of_frame(const struct listing *listing,
                                   const struct side_of_listing *sides, enum side side, uint32_t id)
{
    const struct frame *frame = model_frame_at(sides[side].view.model, id);
    uint32_t recorded = model_frame_at(sides[side].recorded, id)->line;
    if (!listing->builds || !listing->compares_lines || recorded == 0 ||
        sides[SIDE_AFTER].subject.function == NO_ID) {
        return place_of_line(listing, recorded);
    }
    if (frame->line == 0) {
        return (struct place){PLACE_REWRAPPED, 0};
    }
    return side == SIDE_BEFORE && is_gone(listing->builds, frame->function, frame->line)
               ? (struct place){PLACE_GONE, recorded}
               : place_of_line(listing, frame->line);
}

static void add_side(struct listing *listing, const struct side_of_listing *sides, enum side side,
                     struct arena *arena)
{
    const struct model *model = sides[side].view.model;
    uint32_t *line_of_frame = ARENA_NEW(arena, uint32_t, model->frames.keys.count);
    for (uint32_t id = 0; line_of_frame && id < model->frames.keys.count; id++) {
        bool is_listed = sides[side].subject.has_function[model_frame_at(model, id)->function];
        line_of_frame[id] =
            is_listed ? line_costs_place(&listing->costs, place_of_frame(listing, sides, side, id))
                      : NO_ID;
        if (line_of_frame[id] == NO_ID) {
            continue;
        }
        struct line_cost *line = &listing->costs.lines.items[line_of_frame[id]];
        if (side == SIDE_BEFORE) {
            line->before_line = model_frame_at(sides[side].recorded, id)->line;
        }
        if (listing->builds) {
            enum code_change change =
                builds_history(listing->builds, (struct frame_reference){model, id}, true, arena)
                    .line;
            line->change = change > line->change ? change : line->change;
        }
    }
    if (line_of_frame) {
        line_costs_add(&listing->costs, &sides[side].view, side, line_of_frame);
    }
}

/* Adds the lines of the method's text, and finds the functions that only their place gives away. */
static void add_declarations(struct listing *listing, struct side_of_listing *sides,
                             enum side shown, bool fits, struct arena *arena)
{
    const struct source_text *text = listing->text;
    const bool *declared;
    const bool *is_taken =
        subject_lines(&sides[shown].subject, sides[shown].recorded, text, &declared, arena);
    for (uint32_t line = 1; is_taken && line <= text->line_count; line++) {
        uint32_t id = is_taken[line]
                          ? line_costs_place(&listing->costs, (struct place){PLACE_LINE, line})
                          : NO_ID;
        if (id != NO_ID) {
            listing->costs.lines.items[id].is_declared = true;
        }
    }
    /* Both sides must count the same functions. */
    bool can_nest = is_taken && fits && (!listing->views[SIDE_BEFORE] || listing->compares_lines);
    for (int side = 0; can_nest && side < SIDE_COUNT; side++) {
        subject_add_nested(&sides[side].subject, sides[side].view.model, text, declared, arena);
    }
}

static bool can_match_lines(const struct builds *builds, const struct side_of_listing *sides)
{
    for (int side = 0; builds && side < SIDE_COUNT; side++) {
        for (uint32_t id = 0; id < sides[side].recorded->functions.keys.count; id++) {
            if (sides[side].subject.has_function[id] &&
                builds->sides[side].functions[id].is_whole) {
                return false;
            }
        }
    }
    return true;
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

static void describe(const struct listing *listing, const struct side_of_listing *shown,
                     struct found_source found, struct result *result)
{
    struct arena *arena = &result->arena;
    const struct view *before = listing->views[SIDE_BEFORE];
    const struct view *after = listing->views[SIDE_AFTER];
    const char *name =
        model_text(shown->recorded, model_spelling(shown->recorded, shown->subject.function).name);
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
    if (!line_has_cost(&costs->whole, SIDE_BEFORE)) {
        result_note(result, "No sample of this selection runs through the method.");
    }
    for (size_t i = 0; i < costs->lines.count; i++) {
        if (costs->lines.items[i].place.kind == PLACE_NO_LINE) {
            result_note(result, "Some samples have no line number: the method is native or was "
                                "compiled without them, or the input's format has none.");
        }
    }
    if (listing->views[SIDE_BEFORE] && !listing->compares_lines) {
        result_note(result,
                    "The method's lines cannot be matched between the two runs, so only its "
                    "totals are compared. The lines show the later run.");
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (listing->views[side]) {
            describe_input(listing->views[side], result);
        }
    }
}

static bool open_sides(struct listing *listing, struct side_of_listing *sides, const char *method,
                       struct arena *arena, struct error *error)
{
    bool compares = listing->views[SIDE_BEFORE] != NULL;
    struct view views[] = {*listing->views[compares ? SIDE_BEFORE : SIDE_AFTER],
                           *listing->views[SIDE_AFTER]};
    for (int side = 0; side < SIDE_COUNT; side++) {
        sides[side] =
            (struct side_of_listing){.recorded = views[side].model, .subject.function = NO_ID};
    }
    listing->builds = compares ? builds_match(views, arena) : NULL;
    bool has_method = false;
    for (int side = compares ? SIDE_BEFORE : SIDE_AFTER; side < SIDE_COUNT; side++) {
        sides[side].view = views[side];
        has_method |= subject_find(&sides[side].subject, &views[side], method, arena, error);
    }
    if (arena->failed) {
        return error_out_of_memory(error);
    }
    listing->compares_lines = compares && can_match_lines(listing->builds, sides);
    return has_method;
}

bool source_listing(const struct view *before, const struct view *after,
                    const struct listing_options *options, struct result *result,
                    struct error *error)
{
    struct arena *arena = &result->arena;
    struct listing listing = {{before, after}, .has_one_metric = options->has_one_metric};
    struct side_of_listing sides[SIDE_COUNT];
    if (!open_sides(&listing, sides, options->method, arena, error)) {
        return false;
    }
    enum side shown = sides[SIDE_AFTER].subject.function != NO_ID ? SIDE_AFTER : SIDE_BEFORE;
    listing.compares_lines |= shown == SIDE_BEFORE;
    struct found_source found = options->finder->find(options->finder, sides[shown].recorded,
                                                      sides[shown].subject.function, arena);
    listing.text = found.text;
    choose_metrics(&listing.costs, after->metric);
    if (found.text) {
        add_declarations(&listing, sides, shown, !found.misfit, arena);
    }
    for (int side = before ? SIDE_BEFORE : SIDE_AFTER; side < SIDE_COUNT; side++) {
        add_side(&listing, sides, side, arena);
    }
    line_costs_finish(&listing.costs, listing.compares_lines ? SIDE_BEFORE : SIDE_AFTER,
                      options->context);
    describe(&listing, &sides[shown], found, result);
    listing_add_total(&listing, result);
    listing_add_rows(&listing, result);
    note_gaps(&listing, result);
    arena->failed |= listing.costs.failed;
    line_costs_release(&listing.costs);
    return true;
}
