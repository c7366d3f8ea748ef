#include "analyzer/engine/stats/builds/builds.h"

#include "analyzer/engine/select/names.h"
#include "analyzer/engine/stats/builds/lines.h"
#include "analyzer/engine/stats/builds/methods.h"
#include "analyzer/engine/stats/builds/numbered_names.h"
#include "analyzer/engine/stats/builds/renamed_model.h"

#include <string.h>

static bool runs_in(const struct view *view, uint32_t process)
{
    const struct model *model = view->model;
    struct span life = model->process_spans.items[process];
    return life.start_ns <= life.end_ns &&
           (life.start_ns == life.end_ns || span_overlap(life, view->window) > 0);
}

/* Whether the view has a run of a JVM that the other lacks. An input without times has no spans. */
static bool has_other_run(const struct view *view, const struct view *other)
{
    const struct interner *processes = &view->model->processes;
    bool has_runs = false;
    for (uint32_t id = 0; id < processes->keys.count; id++) {
        if (runs_in(view, id)) {
            struct interned identity = processes->keys.items[id];
            uint32_t same = interner_find(&other->model->processes, identity.bytes, identity.size);
            if (same == NO_ID || !runs_in(other, same)) {
                return true;
            }
            has_runs = true;
        }
    }
    return !has_runs && view->model != other->model;
}

static bool is_one_run(const struct view views[SIDE_COUNT])
{
    const struct model *model = views[SIDE_BEFORE].model;
    size_t run_count = 0;
    for (size_t id = 0; id < model->process_spans.count; id++) {
        run_count +=
            model->process_spans.items[id].start_ns <= model->process_spans.items[id].end_ns;
    }
    return (model == views[SIDE_AFTER].model && run_count <= 1) ||
           (!has_other_run(&views[SIDE_BEFORE], &views[SIDE_AFTER]) &&
            !has_other_run(&views[SIDE_AFTER], &views[SIDE_BEFORE]));
}

/* The line that a frame's line was paired with, or NULL. Sets `*own` to the frame's, or to NULL. */
static const struct code_line *partner_line(const struct paired_side *sides, int which,
                                            const struct frame *frame, const struct code_line **own)
{
    const struct pairing *pairing = &sides[which].functions[frame->function];
    const struct code *code = side_code(&sides[which], frame->function);
    uint32_t position = lines_find(code, frame->line);
    *own = position != NO_ID ? &code->lines[position] : NULL;
    uint32_t other = *own && pairing->line_partners ? pairing->line_partners[position] : NO_ID;
    return other != NO_ID ? &side_code(&sides[!which], pairing->partner)->lines[other] : NULL;
}

/* Whether a later method of this name has other code on the line, or with `line` NULL anywhere. */
static bool is_taken(const struct paired_side *sides, uint32_t function, const char *name,
                     const struct code_line *line)
{
    const struct paired_side *later = &sides[SIDE_AFTER];
    for (uint32_t id = sides[SIDE_BEFORE].functions[function].other_family; id != NO_ID;
         id = later->functions[id].next_in_family) {
        const struct code *code = side_code(later, id);
        uint32_t position = line ? lines_find(code, line->number) : NO_ID;
        bool differs = !line || (position != NO_ID && code->lines[position].hash != line->hash);
        if (differs && strcmp(side_name(later, id), name) == 0) {
            return true;
        }
    }
    return false;
}

/* Returns whether any name changed. */
static bool rename_functions(const struct paired_side *sides, struct model *renamed,
                             struct arena *arena)
{
    const struct paired_side *side = &sides[SIDE_BEFORE];
    const struct model *later = sides[SIDE_AFTER].model;
    bool has_changed = false;
    for (uint32_t id = 0; id < side->model->functions.keys.count; id++) {
        const struct pairing *pairing = &side->functions[id];
        const char *name = side_name(side, id);
        if (pairing->partner != NO_ID) {
            rename_function(renamed, id, later, pairing->partner, "", arena);
        } else if (!pairing->is_unmatched && side_code(side, id)->fingerprint &&
                   name_without_numbers(name, arena) != name && is_taken(sides, id, name, NULL)) {
            rename_function(renamed, id, side->model, id, EARLIER_SUFFIX, arena);
        }
        has_changed |=
            model_function_at(renamed, id)->name != model_function_at(side->model, id)->name;
    }
    return has_changed;
}

static uint32_t shown_line(const struct builds *builds, int which, uint32_t id)
{
    const struct frame *frame = model_frame_at(builds->sides[which].model, id);
    const struct pairing *pairing = &builds->sides[which].functions[frame->function];
    const struct code_line *own;
    const struct code_line *other = partner_line(builds->sides, which, frame, &own);
    /* The same code in other lines: a statement was split or joined, which has no one partner. */
    bool is_rewrapped = own && pairing->line_partners && pairing->change == CODE_SAME &&
                        (!other || other->hash != own->hash);
    if (pairing->is_whole || is_rewrapped) {
        return 0;
    }
    if (which == SIDE_AFTER || !own || (pairing->is_unmatched && !other)) {
        return frame->line;
    }
    if (other) {
        return other->number;
    }
    const char *name = model_jvm_name(builds->renamed[which], id);
    return frame->line |
           (is_taken(builds->sides, frame->function, name, own) ? EARLIER_LINE_BIT : 0);
}

static void rename_jars(const struct builds *builds, struct model *renamed, struct arena *arena)
{
    bool *is_seen = ARENA_NEW(arena, bool, renamed->strings.keys.count);
    for (uint32_t id = 0; is_seen && id < renamed->functions.keys.count; id++) {
        uint32_t binary = model_function_at(renamed, id)->binary;
        for (size_t i = 0; !is_seen[binary] && i < builds->libraries.count; i++) {
            const char *const *files = builds->libraries.items[i].files;
            if (files[SIDE_BEFORE] &&
                strcmp(files[SIDE_BEFORE], name_of_file(model_text(renamed, binary))) == 0) {
                rename_string(renamed, binary, files[SIDE_AFTER]);
            }
        }
        is_seen[binary] = true;
    }
}

static const uint32_t *choose_speakers(const struct paired_side *side, struct arena *arena)
{
    uint32_t *speakers = ARENA_NEW(arena, uint32_t, side->model->strings.keys.count);
    for (uint32_t id = 0; speakers && id < side->model->functions.keys.count; id++) {
        uint32_t *speaker = &speakers[model_shown_name(side->model, id)];
        if (!*speaker || side->functions[id].change > side->functions[*speaker - 1].change) {
            *speaker = id + 1;
        }
    }
    return speakers;
}

static bool has_signatures(const struct model *model)
{
    bool has_any = false;
    for (uint32_t id = 0; id < model->functions.keys.count && !has_any; id++) {
        has_any = model_function_at(model, id)->signature != 0;
    }
    return has_any;
}

/* So that --root and the like go by the later build's names on both sides. */
static bool reopen(struct view *view, struct arena *arena)
{
    struct view reopened;
    struct error ignored; /* the view then stays as its recorded names select it */
    if (!view->stacks || (!view_open(&reopened, view->model, view->selection, arena, &ignored) &&
                          !reopened.lacks_a_name)) {
        return false;
    }
    view->stacks = reopened.stacks;
    return true;
}

const struct builds *builds_match(struct view views[SIDE_COUNT], struct arena *arena)
{
    struct builds *builds = is_one_run(views) ? NULL : ARENA_NEW(arena, struct builds, 1);
    if (!builds) {
        return NULL;
    }
    pairing_find(builds->sides, views, arena);
    struct model *const renamed[] = {renamed_model(views[SIDE_BEFORE].model, arena),
                                     renamed_model(views[SIDE_AFTER].model, arena)};
    if (arena->failed) {
        return NULL;
    }
    bool has_new_names = rename_functions(builds->sides, renamed[SIDE_BEFORE], arena);
    for (int which = 0; which < SIDE_COUNT; which++) {
        builds->renamed[which] = views[which].model = renamed[which];
        renamed[which]->shows_signatures &= has_signatures(builds->sides[!which].model);
        builds->speakers[which] = choose_speakers(&builds->sides[which], arena);
        for (uint32_t id = 0; id < renamed[which]->frames.keys.count; id++) {
            rename_line(renamed[which], id, shown_line(builds, which, id), arena);
        }
    }
    builds->has_reopened = has_new_names && reopen(&views[SIDE_BEFORE], arena);
    builds->has_stars = numbered_names_settle(builds->sides, renamed, arena);
    builds->libraries = libraries_compare(builds->sides, arena);
    rename_jars(builds, renamed[SIDE_BEFORE], arena);
    for (uint32_t id = 0; id < renamed[SIDE_AFTER]->functions.keys.count; id++) {
        builds->whole_count += builds->sides[SIDE_AFTER].functions[id].is_whole;
    }
    return arena->failed ? NULL : builds;
}

struct code_history builds_history(const struct builds *builds, struct frame_reference frame,
                                   bool is_line, struct arena *arena)
{
    int which = frame.model == builds->renamed[SIDE_AFTER] ? SIDE_AFTER : SIDE_BEFORE;
    const struct paired_side *side = &builds->sides[which];
    const struct frame *recorded = model_frame_at(side->model, frame.frame);
    uint32_t function = recorded->function;
    is_line &= model_frame_at(frame.model, frame.frame)->line != 0;
    if (!is_line) {
        function = builds->speakers[which][model_shown_name(side->model, function)] - 1;
    }
    const struct pairing *pairing = &side->functions[function];
    struct code_history history = {.method = (enum code_change)pairing->change};
    uint32_t earlier = which == SIDE_BEFORE ? function : pairing->partner;
    if (earlier == NO_ID || (pairing->is_unmatched && pairing->partner == NO_ID)) {
        return history;
    }
    const struct model *model = builds->sides[SIDE_BEFORE].model;
    history.before_name = model_text(model, model_shown_name(model, earlier));
    if (is_line) {
        const struct code_line *own;
        const struct code_line *other = partner_line(builds->sides, which, recorded, &own);
        if (own && pairing->partner != NO_ID) {
            history.line = other && other->hash == own->hash ? CODE_SAME : CODE_EDITED;
        }
        uint32_t line = which == SIDE_BEFORE ? recorded->line : other ? other->number : 0;
        history.before_name = line ? arena_format(arena, "%s:%u", history.before_name, line) : NULL;
    }
    return history;
}
