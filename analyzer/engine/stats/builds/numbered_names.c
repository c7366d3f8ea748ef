#include "analyzer/engine/stats/builds/numbered_names.h"

#include "analyzer/engine/select/names.h"
#include "analyzer/engine/stats/builds/methods.h"
#include "analyzer/engine/stats/builds/renamed_model.h"

#include <stdlib.h>
#include <string.h>

struct loose_name {
    const char *family;
    const char *text;
    uint32_t string;
    int side;
    bool is_taken; /* another class has this name now */
};

struct settler {
    const struct paired_side *sides;
    struct model *const *renamed;
    struct arena *arena;
    struct interner paired_classes[SIDE_COUNT];
    ARRAY(const char *) later_names; /* by id among the earlier paired classes */
    ARRAY(struct loose_name) loose;
};

/* Constructors say nothing, as those of anonymous classes are all alike. */
static void pair_classes(struct settler *settler)
{
    const struct paired_side *side = &settler->sides[SIDE_BEFORE];
    struct interner *classes = settler->paired_classes;
    struct arena *arena = settler->arena;
    for (uint32_t id = 0; id < side->model->functions.keys.count && !arena->failed; id++) {
        const char *name = side_name(side, id);
        uint32_t partner = side->functions[id].partner;
        if (partner == NO_ID || !strchr(name, '$') || strchr(name, '<')) {
            continue;
        }
        const char *later = side_name(&settler->sides[SIDE_AFTER], partner);
        uint32_t from = interner_add(&classes[SIDE_BEFORE], name, name_class_length(name));
        uint32_t to = interner_add(&classes[SIDE_AFTER], later, name_class_length(later));
        arena->failed |=
            from == NO_ID || to == NO_ID ||
            (from == settler->later_names.count &&
             !ARRAY_APPEND(&settler->later_names, classes[SIDE_AFTER].keys.items[to].bytes));
    }
}

/* A class that was made at run time, such as App$1$$Lambda, is named after the one it serves. */
static void offer(struct settler *settler, int which, uint32_t string)
{
    const char *text = model_text(settler->sides[which].model, string);
    const char *family = name_without_numbers(text, settler->arena);
    const char *made = strstr(text, "$$");
    size_t length = made ? (size_t)(made - text) : strlen(text);
    uint32_t paired = interner_find(&settler->paired_classes[which], text, length);
    if (family != text && paired == NO_ID) {
        bool is_taken = interner_find(&settler->paired_classes[SIDE_AFTER], text, length) != NO_ID;
        struct loose_name name = {family, text, string, which, is_taken};
        settler->arena->failed |= !ARRAY_APPEND(&settler->loose, name);
    } else if (family != text && which == SIDE_BEFORE && paired < settler->later_names.count) {
        rename_string(settler->renamed[which], string,
                      arena_format(settler->arena, "%s%s", settler->later_names.items[paired],
                                   text + length));
    }
}

static void gather(struct settler *settler, int which)
{
    const struct paired_side *side = &settler->sides[which];
    const struct model *model = side->model;
    bool *is_wanted = ARENA_NEW(settler->arena, bool, model->strings.keys.count);
    for (uint32_t id = 0; is_wanted && id < model->contexts.keys.count; id++) {
        is_wanted[context_label(model_context_at(model, id), KEY_CLASS)] = true;
    }
    for (uint32_t id = 0; is_wanted && id < model->functions.keys.count; id++) {
        const struct function *function = model_function_at(model, id);
        const struct pairing *pairing = &side->functions[id];
        if (pairing->is_used && pairing->partner == NO_ID &&
            (pairing->is_unmatched || !function->code) &&
            (function->kind == FUNCTION_JAVA || function->kind == FUNCTION_PLAIN)) {
            struct spelling spelling = model_spelling(model, id);
            is_wanted[function->name] = is_wanted[spelling.name] = is_wanted[spelling.long_name] =
                true;
        }
    }
    for (uint32_t string = 1; is_wanted && string < model->strings.keys.count; string++) {
        if (is_wanted[string]) {
            offer(settler, which, string);
        }
    }
}

static int compare_loose_names(const void *left_pointer, const void *right_pointer)
{
    const struct loose_name *left = left_pointer;
    const struct loose_name *right = right_pointer;
    int order = strcmp(left->family, right->family);
    order = order ? order : strcmp(left->text, right->text);
    return order ? order : COMPARE(left->side, right->side);
}

static bool is_in_doubt(const struct loose_name *family, size_t count)
{
    size_t counts[SIDE_COUNT] = {0};
    size_t shared = 0;
    bool is_taken = false;
    for (size_t i = 0; i < count; i++) {
        counts[family[i].side]++;
        shared += i > 0 && strcmp(family[i].text, family[i - 1].text) == 0;
        is_taken |= family[i].is_taken;
    }
    return is_taken || (counts[SIDE_BEFORE] > 0 && counts[SIDE_AFTER] > 0 && 2 * shared < count);
}

bool numbered_names_settle(const struct paired_side sides[SIDE_COUNT],
                           struct model *const renamed[SIDE_COUNT], struct arena *arena)
{
    struct settler settler = {.sides = sides, .renamed = renamed, .arena = arena};
    pair_classes(&settler);
    for (int which = 0; which < SIDE_COUNT && !arena->failed; which++) {
        gather(&settler, which);
    }
    const struct loose_name *loose = settler.loose.items;
    array_sort(settler.loose.items, settler.loose.count, sizeof *loose, compare_loose_names);
    bool has_stars = false;
    for (size_t first = 0, end = 0; first < settler.loose.count; first = end) {
        while (end < settler.loose.count && strcmp(loose[end].family, loose[first].family) == 0) {
            end++;
        }
        if (is_in_doubt(loose + first, end - first)) {
            has_stars = true;
            for (size_t i = first; i < end; i++) {
                rename_string(renamed[loose[i].side], loose[i].string, loose[i].family);
            }
        }
    }
    free(settler.loose.items);
    free(settler.later_names.items);
    interner_release(&settler.paired_classes[SIDE_BEFORE]);
    interner_release(&settler.paired_classes[SIDE_AFTER]);
    return has_stars;
}
