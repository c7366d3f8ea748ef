#include "analyzer/engine/stats/builds/renamed_model.h"

#include <string.h>

enum {
    STRINGS_PER_FUNCTION = 2
};

static void copy_keys(struct interner *set, size_t extra, struct arena *arena)
{
    struct interned *keys = ARENA_NEW(arena, struct interned, set->keys.count + extra);
    if (keys) {
        set->keys.items = memcpy(keys, set->keys.items, set->keys.count * sizeof *keys);
        set->keys.capacity = set->keys.count + extra;
    }
}

struct model *renamed_model(const struct model *model, struct arena *arena)
{
    struct model *renamed = ARENA_NEW(arena, struct model, 1);
    if (renamed) {
        *renamed = *model;
        copy_keys(&renamed->strings, STRINGS_PER_FUNCTION * model->functions.keys.count, arena);
        copy_keys(&renamed->functions, 0, arena);
        copy_keys(&renamed->frames, 0, arena);
    }
    return arena->failed ? NULL : renamed;
}

void rename_string(struct model *renamed, uint32_t string, const char *text)
{
    renamed->strings.keys.items[string] = (struct interned){text, (uint32_t)strlen(text)};
}

static uint32_t string_for(struct model *renamed, uint32_t old, const char *text)
{
    if (strcmp(model_text(renamed, old), text) == 0) {
        return old;
    }
    uint32_t string = (uint32_t)renamed->strings.keys.count++;
    rename_string(renamed, string, text);
    return string;
}

void rename_function(struct model *renamed, uint32_t function, const char *name,
                     const char *signature, struct arena *arena)
{
    struct function *changed = ARENA_NEW(arena, struct function, 1);
    if (changed) {
        *changed = *model_function_at(renamed, function);
        changed->name = string_for(renamed, changed->name, name);
        changed->signature = string_for(renamed, changed->signature, signature);
        renamed->functions.keys.items[function].bytes = changed;
    }
}

void rename_line(struct model *renamed, uint32_t frame, uint32_t line, struct arena *arena)
{
    const struct frame *old = model_frame_at(renamed, frame);
    struct frame *changed = old->line != line ? ARENA_NEW(arena, struct frame, 1) : NULL;
    if (changed) {
        *changed = *old;
        changed->line = line;
        renamed->frames.keys.items[frame].bytes = changed;
    }
}
