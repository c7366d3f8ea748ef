#include "analyzer/engine/reports/code_changes.h"

#include "analyzer/engine/reports/describe.h"

#include <math.h>
#include <string.h>

enum {
    MAX_SPOKEN_LIBRARIES = 10
};

static void say_libraries(struct library_changes libraries, struct result *result)
{
    const char *list = "";
    for (size_t i = 0; i < libraries.count && i < MAX_SPOKEN_LIBRARIES; i++) {
        const struct library_change *library = &libraries.items[i];
        list =
            arena_format(&result->arena, "%s%s%s from %s to %s", list, i ? ", " : "", library->name,
                         library->versions[SIDE_BEFORE], library->versions[SIDE_AFTER]);
    }
    if (libraries.count > MAX_SPOKEN_LIBRARIES) {
        list = arena_format(&result->arena, "%s, and %zu more that --json lists", list,
                            libraries.count - MAX_SPOKEN_LIBRARIES);
    }
    result_say(result, "Changed version%s: %s", plural_s((double)libraries.count), list);
}

void code_describe_libraries(const struct builds *builds, struct result *result)
{
    static const struct column COLUMNS[] = {{.key = "name"}, {.key = "before"}, {.key = "after"}};
    if (builds && builds->libraries.count > 0) {
        say_libraries(builds->libraries, result);
    }
    struct table *table = result_table(result, TABLE_ROWS, "libraries", NULL);
    table_columns(table, COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; builds && i < builds->libraries.count; i++) {
        const struct library_change *library = &builds->libraries.items[i];
        table_row(table, 0);
        table_text(table, library->name);
        table_text(table, library->versions[SIDE_BEFORE]);
        table_text(table, library->versions[SIDE_AFTER]);
    }
}

void code_note_limits(const struct builds *builds, struct result *result)
{
    if (!builds) {
        return;
    }
    bool has_before = builds->sides[SIDE_BEFORE].has_fingerprints;
    bool has_after = builds->sides[SIDE_AFTER].has_fingerprints;
    if (!has_before || !has_after) {
        result_note(result,
                    "%s fingerprints of the code, which the current agent records. So edits are "
                    "not marked, and code whose lines may have moved is compared by method.",
                    has_before  ? "The later run has no"
                    : has_after ? "The earlier run has no"
                                : "Neither run has");
    } else if (builds->whole_count > 0) {
        result_note(result,
                    "The lines of %zu method%s could not be matched, so that code is "
                    "compared by method.",
                    builds->whole_count, plural_s((double)builds->whole_count));
    }
}

void code_note_name(const struct builds *builds, const char *name, struct result *result)
{
    if (builds && builds->has_stars && (strstr(name, "$*") || strstr(name, "#*"))) {
        result_note(result, "A * in a name joins lambdas or anonymous classes whose numbers may "
                            "have changed.");
    }
}

struct code_history code_history_of(const struct builds *builds, const struct tree *tree,
                                    const struct node *node, const struct dimension *dimension,
                                    struct arena *arena)
{
    struct frame_reference frame = tree_frame(tree, node);
    bool is_line = dimension->of_frame == BY_LINE.of_frame;
    struct code_history history = {0};
    if (builds && frame.model && (is_line || dimension->of_frame == BY_METHOD.of_frame)) {
        history = builds_history(builds, frame, is_line, arena);
    }
    if (!history.before_name && node->total[SIDE_BEFORE].value > 0) {
        history.before_name = tree_name(tree, node);
    }
    return history;
}

double code_change_number(enum code_change change)
{
    return change == CODE_UNKNOWN ? NAN : (double)(change == CODE_EDITED);
}
