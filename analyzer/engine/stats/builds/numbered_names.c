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
    const char **later_names;       /* by string of the earlier model */
    struct interner paired_classes; /* by their later names */
    ARRAY(struct loose_name) loose;
};

/* Constructors say nothing, as those of anonymous classes are all alike. */
static void pair_classes(struct settler *settler)
{
    const struct paired_side *side = &settler->sides[SIDE_BEFORE];
    struct arena *arena = settler->arena;
    for (uint32_t id = 0; id < side->model->functions.keys.count && !arena->failed; id++) {
        const char *name = side_name(side, id);
        uint32_t partner = side->functions[id].partner;
        if (partner == NO_ID || !strchr(name, '$') || strchr(name, '<')) {
            continue;
        }
        const char *later = side_name(&settler->sides[SIDE_AFTER], partner);
        uint32_t string = interner_find(&side->model->strings, name, name_class_length(name));
        size_t length = name_class_length(later);
        if (string != NO_ID && !settler->later_names[string]) {
            settler->later_names[string] = arena_format(arena, "%.*s", (int)length, later);
            arena->failed |= interner_add(&settler->paired_classes, later, length) == NO_ID;
        }
    }
}

static void offer(struct settler *settler, int which, uint32_t string)
{
    const char *text = model_text(settler->sides[which].model, string);
    const char *family = name_without_numbers(text, settler->arena);
    bool is_taken = interner_find(&settler->paired_classes, text, strlen(text)) != NO_ID;
    if (which == SIDE_BEFORE && settler->later_names[string]) {
        rename_string(settler->renamed[which], string, settler->later_names[string]);
    } else if (family != text && (which == SIDE_BEFORE || !is_taken)) {
        struct loose_name name = {family, text, string, which, is_taken};
        settler->arena->failed |= !ARRAY_APPEND(&settler->loose, name);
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
        is_wanted[function->name] |=
            side->functions[id].is_unmatched && side->functions[id].partner == NO_ID &&
            (function->kind == FUNCTION_JAVA || function->kind == FUNCTION_PLAIN);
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
    size_t string_count = sides[SIDE_BEFORE].model->strings.keys.count;
    struct settler settler = {sides, renamed, arena,
                              .later_names = ARENA_NEW(arena, const char *, string_count)};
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
    interner_release(&settler.paired_classes);
    return has_stars;
}
