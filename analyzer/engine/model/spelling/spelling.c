#include "analyzer/engine/model/spelling/spelling.h"

#include "analyzer/engine/model/builder.h"
#include "analyzer/engine/model/spelling/language.h"

#include <string.h>

enum {
    MAX_NAME_LENGTH = 1024 /* a longer name is left as it is */
};

static const struct language *const LANGUAGES[] = {&CLOJURE, &KOTLIN, &SCALA};

static const struct language *language_of_file(const char *file)
{
    for (size_t i = 0; i < COUNT_OF(LANGUAGES); i++) {
        const struct language *language = LANGUAGES[i];
        for (size_t j = 0; j < COUNT_OF(language->files) && language->files[j]; j++) {
            if (text_ends_with(file, language->files[j])) {
                return language;
            }
        }
    }
    return NULL;
}

static const struct language *language_of_name(struct name_parts name, const bool *has_runtime)
{
    for (size_t i = 0; i < COUNT_OF(LANGUAGES); i++) {
        if (LANGUAGES[i]->recognizes(name, has_runtime[i])) {
            return LANGUAGES[i];
        }
    }
    return text_starts_with(name.package, SCALA.runtime) ? &SCALA : NULL;
}

static struct name_parts take_apart(const char *name, struct arena *arena)
{
    const char *dot = strrchr(name, '.');
    const char *class_name = dot;
    while (class_name > name && class_name[-1] != '.') {
        class_name--;
    }
    return (struct name_parts){text_before(name, class_name, arena),
                               text_before(class_name, dot, arena), ".", dot + 1};
}

static void spell_as_in_source(struct model *model, const struct function *function,
                               const bool *has_runtime, struct spelling *spelling,
                               struct arena *arena)
{
    const char *name = model_text(model, function->name);
    const struct language *language = language_of_file(model_text(model, function->file));
    bool may_be_mangled =
        language || (!function->file && (strpbrk(name, "$-_") || strstr(name, "Kt")));
    if (!may_be_mangled || (function->kind != FUNCTION_JAVA && function->kind != FUNCTION_PLAIN) ||
        !strchr(name, '.') || strstr(name, "$$Lambda") || strlen(name) > MAX_NAME_LENGTH) {
        return;
    }
    struct name_parts parts = take_apart(name, arena);
    language = language ? language : language_of_name(parts, has_runtime);
    if (language) {
        parts = language->spell(parts, arena);
        const char *scope = arena_format(arena, "%s%s", parts.package, parts.class_name);
        spelling->scope = model_string(model, scope);
        spelling->name = model_string(
            model, arena_format(arena, "%s%s%s", scope, parts.separator, parts.method));
    }
}

static uint32_t long_name(struct model *model, uint32_t function, bool is_qualified,
                          struct arena *arena)
{
    uint32_t name = model->spellings.items[function].name;
    const char *descriptor = model_text(model, model_function_at(model, function)->signature);
    const char *parameters = spell_parameters(descriptor, is_qualified, arena);
    return parameters ? model_string(
                            model, arena_format(arena, "%s%s", model_text(model, name), parameters))
                      : name;
}

static bool have_same_parameters(const struct model *model, uint32_t first, uint32_t second)
{
    const char *one = model_text(model, model_function_at(model, first)->signature);
    const char *other = model_text(model, model_function_at(model, second)->signature);
    return strncmp(one, other, strcspn(one, ")") + 1) == 0;
}

/* Overloads for java.util.Date and java.sql.Date need their types' packages. */
static void part_namesakes(struct model *model, struct arena *arena)
{
    struct spelling *spellings = model->spellings.items;
    uint32_t *first = ARENA_NEW(arena, uint32_t, model->strings.keys.count); /* function + 1 */
    bool *is_shared = ARENA_NEW(arena, bool, model->strings.keys.count);
    for (uint32_t id = 0; first && is_shared && id < model->spellings.count; id++) {
        uint32_t name = spellings[id].long_name;
        first[name] = first[name] ? first[name] : id + 1;
        is_shared[name] |= !have_same_parameters(model, first[name] - 1, id);
    }
    for (uint32_t id = 0; first && is_shared && id < model->spellings.count; id++) {
        if (is_shared[spellings[id].long_name]) {
            spellings[id].long_name = long_name(model, id, true, arena);
        }
    }
}

void model_spell_functions(struct model *model)
{
    size_t count = model->functions.keys.count;
    if (!ARRAY_RESERVE(&model->spellings, count)) {
        model->failed = true;
        return;
    }
    model->spellings.count = count;
    bool has_runtime[COUNT_OF(LANGUAGES)] = {0};
    for (uint32_t id = 0; id < count; id++) {
        const char *name = model_text(model, model_function_at(model, id)->name);
        for (size_t i = 0; i < COUNT_OF(LANGUAGES); i++) {
            has_runtime[i] |= text_starts_with(name, LANGUAGES[i]->runtime);
        }
    }
    struct arena arena = {0};
    for (uint32_t id = 0; id < count; id++) {
        const struct function *function = model_function_at(model, id);
        struct spelling *spelling = &model->spellings.items[id];
        *spelling = (struct spelling){.name = function->name};
        spell_as_in_source(model, function, has_runtime, spelling, &arena);
        spelling->long_name = long_name(model, id, false, &arena);
    }
    part_namesakes(model, &arena);
    model->failed |= arena.failed;
    arena_release(&arena);
}
