#include "analyzer/engine/stats/builds/pairing.h"

#include "analyzer/engine/stats/builds/anchors.h"
#include "analyzer/engine/stats/builds/lines.h"
#include "analyzer/engine/stats/builds/methods.h"

#include <stdlib.h>
#include <string.h>

/* What has this many samples on one side is missing from the other once in 3,000 times. */
enum {
    FREQUENT_SAMPLES = 8
};

/* The functions whose names are equal but for a compiler's numbers. */
struct family {
    uint32_t first[SIDE_COUNT];
    bool is_numbered;
    bool has_other_lines; /* some line has samples on one side only */
};

struct pairer {
    struct paired_side *sides;
    struct arena *arena;
    struct interner names;
    ARRAY(struct family) families; /* by id in `names` */
    struct anchors anchors;
};

/* By stack. Of a model that both sides share, only the view's window counts. */
static const uint32_t *count_samples(const struct view *view, bool is_shared, struct arena *arena)
{
    const struct model *model = view->model;
    uint32_t *counts = ARENA_NEW(arena, uint32_t, model->stacks.keys.count);
    for (int kind = 0; counts && kind < EVENT_KIND_COUNT; kind++) {
        const struct events *events = &model->events[kind];
        for (size_t i = 0; i < events->length; i++) {
            counts[events->stack[i]] += !is_shared || view_contains(view, events->time_ns[i]);
        }
    }
    for (int kind = 0; counts && kind < RECORD_KIND_COUNT; kind++) {
        for (size_t i = 0; i < model->records[kind].count; i++) {
            const struct record *record = &model->records[kind].items[i];
            counts[record->stack] += !is_shared || view_contains(view, record->start_ns);
        }
    }
    return counts;
}

static void note_frame(struct paired_side *side, const struct frame *frame, uint32_t samples,
                       struct arena *arena)
{
    struct pairing *pairing = &side->functions[frame->function];
    const struct code *code = side_code(side, frame->function);
    uint32_t position = samples > 0 ? lines_find(code, frame->line) : NO_ID;
    pairing->is_used = true;
    pairing->has_lines |= frame->line != 0;
    pairing->sample_count += samples;
    side->has_fingerprints |= code->fingerprint != 0;
    if (position != NO_ID && !pairing->line_has_samples) {
        pairing->line_has_samples = ARENA_NEW(arena, bool, code->line_count);
    }
    if (position != NO_ID && pairing->line_has_samples) {
        pairing->line_has_samples[position] = true;
    }
}

static void survey(struct paired_side *side, const struct view *view, bool is_shared,
                   struct arena *arena)
{
    const struct model *model = view->model;
    *side = (struct paired_side){
        .model = model, .functions = ARENA_NEW(arena, struct pairing, model->functions.keys.count)};
    const uint32_t *by_stack = count_samples(view, is_shared, arena);
    uint32_t *by_frame = ARENA_NEW(arena, uint32_t, model->frames.keys.count);
    side->uses_frame = ARENA_NEW(arena, bool, model->frames.keys.count);
    if (arena->failed) {
        return;
    }
    for (uint32_t id = 0; id < model->stacks.keys.count; id++) {
        struct stack stack = model_stack_at(model, id);
        for (size_t i = 0; by_stack[id] > 0 && i < stack.depth; i++) {
            uint32_t *count = &by_frame[stack.frames[i]];
            *count += *count < FREQUENT_SAMPLES ? by_stack[id] : 0;
        }
    }
    for (uint32_t id = 0; id < model->functions.keys.count; id++) {
        side->functions[id] =
            (struct pairing){.partner = NO_ID, .next_in_family = NO_ID, .other_family = NO_ID};
    }
    for (uint32_t frame = 0; frame < model->frames.keys.count; frame++) {
        side->uses_frame[frame] = by_frame[frame] > 0 || !is_shared;
        if (side->uses_frame[frame]) {
            note_frame(side, model_frame_at(model, frame), by_frame[frame], arena);
        }
    }
}

static void gather_families(struct pairer *pairer, enum side which)
{
    struct paired_side *side = &pairer->sides[which];
    for (uint32_t id = side->model->functions.keys.count; id-- > 0 && !pairer->arena->failed;) {
        if (!side->functions[id].is_used) {
            continue;
        }
        const char *name = name_without_numbers(side_name(side, id), pairer->arena);
        struct family added = {{NO_ID, NO_ID}, .is_numbered = name != side_name(side, id)};
        uint32_t family = interner_add(&pairer->names, name, strlen(name));
        if (family == NO_ID ||
            (family == pairer->families.count && !ARRAY_APPEND(&pairer->families, added))) {
            pairer->arena->failed = true;
            return;
        }
        side->functions[id].family = family;
        side->functions[id].next_in_family = pairer->families.items[family].first[which];
        pairer->families.items[family].first[which] = id;
    }
}

static void find_other_lines(struct pairer *pairer)
{
    struct key_index lines[SIDE_COUNT] = {{0}};
    for (int pass = 0; pass < 2 * SIDE_COUNT && pairer->families.items && !pairer->arena->failed;
         pass++) {
        int which = pass % SIDE_COUNT;
        const struct paired_side *side = &pairer->sides[which];
        for (uint32_t id = 0; id < side->model->frames.keys.count; id++) {
            const struct frame *frame = model_frame_at(side->model, id);
            uint32_t family = side->functions[frame->function].family;
            uint64_t key = key_of_pair(family, frame->line);
            if (side->uses_frame[id] && pass < SIDE_COUNT) {
                pairer->arena->failed |= key_index_add(&lines[which], key) == NO_POSITION;
            } else if (side->uses_frame[id] && key_index_find(&lines[!which], key) == NO_POSITION) {
                pairer->families.items[family].has_other_lines = true;
            }
        }
    }
    key_index_release(&lines[SIDE_BEFORE]);
    key_index_release(&lines[SIDE_AFTER]);
}

/* Lines that are the same on both sides have not moved, and on one side alone none can have. */
static void leave_unmatched(struct pairer *pairer, const struct family *family)
{
    bool is_whole = family->has_other_lines && family->first[SIDE_BEFORE] != NO_ID &&
                    family->first[SIDE_AFTER] != NO_ID;
    for (int which = 0; which < SIDE_COUNT; which++) {
        struct pairing *functions = pairer->sides[which].functions;
        for (uint32_t id = family->first[which]; id != NO_ID; id = functions[id].next_in_family) {
            functions[id].is_unmatched = true;
            functions[id].is_whole = is_whole;
        }
    }
}

/* Also tells each function of its family on the other side. */
static bool lacks_fingerprints(struct pairer *pairer, const struct family *family)
{
    bool lacks = false;
    for (int which = 0; which < SIDE_COUNT; which++) {
        const struct paired_side *side = &pairer->sides[which];
        lacks |= !side->has_fingerprints;
        for (uint32_t id = family->first[which]; id != NO_ID;
             id = side->functions[id].next_in_family) {
            side->functions[id].other_family = family->first[!which];
            lacks |= side->functions[id].has_lines && !side_code(side, id)->fingerprint &&
                     family->first[!which] != NO_ID;
        }
    }
    return lacks;
}

/* The family's functions that have a fingerprint. `*ids` gets their ids. */
static struct method_list list_methods(struct pairer *pairer, const struct family *family,
                                       enum side which, uint32_t **ids)
{
    const struct paired_side *side = &pairer->sides[which];
    size_t room = 1;
    for (uint32_t id = family->first[which]; id != NO_ID; id = side->functions[id].next_in_family) {
        room++;
    }
    struct method_list list = {ARENA_NEW(pairer->arena, struct method_facts, room), 0};
    *ids = ARENA_NEW(pairer->arena, uint32_t, room);
    for (uint32_t id = family->first[which]; id != NO_ID && !pairer->arena->failed;
         id = side->functions[id].next_in_family) {
        const char *signature =
            model_text(side->model, model_function_at(side->model, id)->signature);
        if (side_code(side, id)->fingerprint) {
            (*ids)[list.count] = id;
            list.items[list.count++] = (struct method_facts){
                .name = side_name(side, id),
                .signature = name_without_numbers(signature, pairer->arena),
                .code = side_code(side, id),
                .is_frequent = side->functions[id].sample_count >= FREQUENT_SAMPLES,
            };
        }
    }
    return list;
}

static bool join(struct pairer *pairer, uint32_t from, uint32_t to)
{
    const uint32_t ids[] = {from, to};
    struct method_lines lines[SIDE_COUNT];
    for (int which = 0; which < SIDE_COUNT; which++) {
        const struct paired_side *side = &pairer->sides[which];
        const struct code *code = side_code(side, ids[which]);
        lines[which] = (struct method_lines){code, side->functions[ids[which]].line_has_samples,
                                             ARENA_NEW(pairer->arena, uint32_t, code->line_count)};
    }
    bool has_lines = !pairer->arena->failed &&
                     lines_pair(&lines[SIDE_BEFORE], &lines[SIDE_AFTER], pairer->arena);
    bool is_edited = lines[SIDE_BEFORE].code->fingerprint != lines[SIDE_AFTER].code->fingerprint;
    for (int which = 0; which < SIDE_COUNT; which++) {
        struct pairing *pairing = &pairer->sides[which].functions[ids[which]];
        uint8_t change = is_edited ? CODE_EDITED : CODE_SAME;
        if (change > pairing->change) {
            pairing->change = change;
            pairing->partner = ids[!which];
            pairing->line_partners = has_lines ? lines[which].partners : NULL;
        }
    }
    return has_lines;
}

/* Without anchors, it pairs only what has the same name in the source and the same signature. */
static void pair_family(struct pairer *pairer, const struct family *family, bool has_anchors)
{
    const struct pairing *earlier = pairer->sides[SIDE_BEFORE].functions;
    bool has_unpaired = false;
    for (uint32_t id = family->first[SIDE_BEFORE]; id != NO_ID; id = earlier[id].next_in_family) {
        has_unpaired |= earlier[id].partner == NO_ID && !earlier[id].is_unmatched;
    }
    if (!has_unpaired || family->first[SIDE_AFTER] == NO_ID) {
        return;
    }
    uint32_t *ids[SIDE_COUNT];
    struct method_list before = list_methods(pairer, family, SIDE_BEFORE, &ids[SIDE_BEFORE]);
    struct method_list after = list_methods(pairer, family, SIDE_AFTER, &ids[SIDE_AFTER]);
    for (size_t i = 0; i < before.count; i++) {
        before.items[i].has_stayed = true;
        if (has_anchors) {
            anchors_place(&pairer->anchors, &before.items[i]);
        }
    }
    bool has_lines = methods_pair(before, after, pairer->arena);
    for (size_t i = 0; i < before.count; i++) {
        uint32_t from = ids[SIDE_BEFORE][i];
        if (before.items[i].partner != NO_ID && earlier[from].partner == NO_ID) {
            has_lines &= join(pairer, from, ids[SIDE_AFTER][before.items[i].partner]);
        }
    }
    if (!has_lines) {
        leave_unmatched(pairer, family);
    }
}

static void gather_anchors(struct pairer *pairer)
{
    const struct paired_side *side = &pairer->sides[SIDE_BEFORE];
    for (uint32_t id = 0; id < side->model->functions.keys.count; id++) {
        const struct pairing *pairing = &side->functions[id];
        if (pairing->line_partners) {
            pairer->arena->failed |= !anchors_add(
                &pairer->anchors, side_name(side, id), side_code(side, id),
                side_code(&pairer->sides[SIDE_AFTER], pairing->partner), pairing->line_partners);
        }
    }
    anchors_sort(&pairer->anchors);
}

void pairing_find(struct paired_side sides[SIDE_COUNT], const struct view views[SIDE_COUNT],
                  struct arena *arena)
{
    struct pairer pairer = {.sides = sides, .arena = arena};
    for (int which = 0; which < SIDE_COUNT; which++) {
        survey(&sides[which], &views[which], views[0].model == views[1].model, arena);
        gather_families(&pairer, (enum side)which);
    }
    find_other_lines(&pairer);
    for (size_t i = 0; i < pairer.families.count && !arena->failed; i++) {
        const struct family *family = &pairer.families.items[i];
        if (lacks_fingerprints(&pairer, family)) {
            leave_unmatched(&pairer, family);
        } else if (!family->is_numbered) {
            pair_family(&pairer, family, false);
        }
    }
    if (!arena->failed) {
        gather_anchors(&pairer);
    }
    for (size_t i = 0; i < pairer.families.count && !arena->failed; i++) {
        pair_family(&pairer, &pairer.families.items[i], true);
    }
    anchors_release(&pairer.anchors);
    interner_release(&pairer.names);
    free(pairer.families.items);
}
