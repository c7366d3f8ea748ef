#include "tests/unit/source/exercise.h"

#include "analyzer/engine/model/builder.h"
#include "analyzer/engine/reports/source/outline.h"
#include "base/utf8.h"
#include "profile/kotlin_lines.h"
#include "tests/unit/seeds.h"

#include <string.h>

enum {
    MAX_TRIED_LINES = 40
};

static bool is_text(const char *text)
{
    return utf8_is_valid(text, strlen(text));
}

static bool exercise_text(const struct source_text *text, const char *name, struct arena *arena)
{
    bool is_sound = is_text(text->whole) && strlen(text->code) == strlen(text->whole);
    source_has_package(text, "a.b");
    for (uint32_t line = 1; line <= text->line_count && line <= MAX_TRIED_LINES; line++) {
        struct model *model = model_create();
        struct function function = {
            .name = model_string(model, name), .kind = FUNCTION_JAVA, .first_line = line};
        uint32_t id = model_function(model, function);
        model_frame(model, id, line);
        model_finish(model);
        source_misfit(text, model, id, arena);
        struct line_range lines =
            source_method_lines(text, model, id, (struct line_range){line, line}, arena);
        is_sound &= lines.first == 0 ||
                    (lines.first <= line && line <= lines.last && lines.last <= text->line_count);
        is_sound &= !strpbrk(source_expand_tabs(source_line(text, line, arena), arena), "\t\r\n");
        model_destroy(model);
    }
    return is_sound;
}

bool exercise_source(const char *bytes, size_t size)
{
    static const char *const FILES[] = {"A.java", "A.kt", "A.scala", "a.clj", ""};
    struct arena arena = {0};
    const char *string = utf8_copy(&arena, bytes, size);
    struct model *model = model_create();
    bool is_sound = kotlin_source_line(string, 3) >= 0;
    seed_offer("source", bytes, size);
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        is_sound &= exercise_text(source_text_of(FILES[i], bytes, size, &arena), "a.A.run", &arena);
        model_function(model, (struct function){.name = model_string(model, string),
                                                .file = model_string(model, FILES[i]),
                                                .kind = FUNCTION_JAVA,
                                                .signature = model_string(model, string)});
    }
    is_sound &= model_finish(model);
    for (uint32_t id = 0; id < model->functions.keys.count; id++) {
        bool is_java = strcmp(model_text(model, model_function_at(model, id)->file), FILES[0]) == 0;
        is_sound &=
            !is_java || model_spelling(model, id).name == model_function_at(model, id)->name;
    }
    model_destroy(model);
    arena_release(&arena);
    return is_sound;
}
