#include "analyzer/engine/stats/builds/renamed_model.h"

#include <string.h>

enum {
    STRINGS_PER_FUNCTION = 4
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
    size_t count = model->functions.keys.count;
    struct spelling *spellings = ARENA_NEW(arena, struct spelling, count);
    if (renamed && spellings) {
        for (uint32_t id = 0; id < count; id++) {
            spellings[id] = model_spelling(model, id);
        }
        *renamed = *model;
        renamed->spellings.items = spellings;
        renamed->spellings.count = count;
        copy_keys(&renamed->strings, STRINGS_PER_FUNCTION * count, arena);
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

static const char *with_suffix(const char *text, const char *suffix, struct arena *arena)
{
    return *suffix ? arena_format(arena, "%s%s", text, suffix) : text;
}

void rename_function(struct model *renamed, uint32_t function, const struct model *source,
                     uint32_t source_function, const char *suffix, struct arena *arena)
{
    struct function *changed = ARENA_NEW(arena, struct function, 1);
    if (!changed) {
        return;
    }
    *changed = *model_function_at(renamed, function);
    struct spelling *spelling = &renamed->spellings.items[function];
    struct spelling wanted = model_spelling(source, source_function);
    uint32_t *const names[] = {&changed->name, &spelling->name, &spelling->long_name};
    const uint32_t new_names[] = {model_function_at(source, source_function)->name, wanted.name,
                                  wanted.long_name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *names[i] = string_for(renamed, *names[i],
                               with_suffix(model_text(source, new_names[i]), suffix, arena));
    }
    spelling->scope = string_for(renamed, spelling->scope, model_text(source, wanted.scope));
    renamed->functions.keys.items[function].bytes = changed;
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
