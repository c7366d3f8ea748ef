#include "analyzer/engine/stats/builds/libraries.h"

#include "analyzer/engine/select/names.h"
#include "profile/format.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define JAR_SUFFIX ".jar"
#define UNKNOWN_VERSION "unknown"

struct jar {
    const char *name;
    const char *version;
    const char *file;
    int side;
};

typedef ARRAY(struct jar) jar_list;

/* A version starts with digits and a dot, or is one number: "log4j-1.2-api-2.20.0" has two, and
 * the last counts, unless a word like "rc-1" only goes on from the first. */
static const char *find_version(const char *file, const char *end)
{
    const char *found = NULL;
    for (const char *at = file + 1; at + 1 < end; at++) {
        if ((*at != '-' && *at != '_') || !isdigit((unsigned char)at[1])) {
            continue;
        }
        const char *after_digits = at + 1 + strspn(at + 1, "0123456789");
        bool has_dot = after_digits < end && *after_digits == '.';
        bool follows_word = isalpha((unsigned char)at[-1]) && *at == '-';
        bool follows_version = found && *found == '-';
        if (follows_version ? has_dot && follows_word : has_dot || after_digits == end) {
            found = at;
        }
    }
    return found;
}

static void list_jars(const struct paired_side *side, int which, jar_list *jars,
                      struct arena *arena)
{
    const struct model *model = side->model;
    bool *is_seen = ARENA_NEW(arena, bool, model->strings.keys.count);
    for (uint32_t id = 0; is_seen && id < model->functions.keys.count; id++) {
        uint32_t binary = model_function_at(model, id)->binary;
        if (!side->functions[id].is_used || is_seen[binary]) {
            continue;
        }
        is_seen[binary] = true;
        const char *file = name_of_file(model_text(model, binary));
        const char *end = strrchr(file, '.');
        if (end && strcmp(end, JAR_SUFFIX) == 0) {
            const char *dash = find_version(file, end);
            struct jar jar = {arena_format(arena, "%.*s", (int)((dash ? dash : end) - file), file),
                              dash ? arena_format(arena, "%.*s", (int)(end - dash - 1), dash + 1)
                                   : UNKNOWN_VERSION,
                              file, which};
            arena->failed |= !ARRAY_APPEND(jars, jar);
        }
    }
}

static int compare_jars(const void *left, const void *right)
{
    const struct jar *first = left;
    const struct jar *second = right;
    int order = strcmp(first->name, second->name);
    return order ? order : strcmp(first->version, second->version);
}

/* Takes the jars of one library, and returns their number. A version that both sides have is no
 * change. */
static size_t compare_versions(const struct jar *jars, size_t count, struct library_change *change)
{
    *change = (struct library_change){.name = jars->name};
    size_t end = 0;
    while (end < count && strcmp(jars[end].name, jars->name) == 0) {
        const struct jar *jar = &jars[end];
        bool is_on_both = false;
        for (; end < count && compare_jars(&jars[end], jar) == 0; end++) {
            is_on_both |= jars[end].side != jar->side;
        }
        if (!is_on_both) {
            change->versions[jar->side] = jar->version;
            change->files[jar->side] = jar->file;
        }
    }
    return end;
}

struct library_changes libraries_compare(const struct paired_side sides[SIDE_COUNT],
                                         struct arena *arena)
{
    jar_list jars = {0};
    struct library_change change = {.name = "JDK"};
    for (int which = 0; which < SIDE_COUNT; which++) {
        list_jars(&sides[which], which, &jars, arena);
        change.versions[which] = model_fact(sides[which].model, FACT_JVM_VERSION);
    }
    array_sort(jars.items, jars.count, sizeof *jars.items, compare_jars);
    struct library_changes changes = {ARENA_NEW(arena, struct library_change, jars.count + 1), 0};
    for (size_t next = 0; changes.items;) {
        if (change.versions[SIDE_BEFORE] && change.versions[SIDE_AFTER] &&
            strcmp(change.versions[SIDE_BEFORE], change.versions[SIDE_AFTER]) != 0) {
            changes.items[changes.count++] = change;
        }
        if (next == jars.count) {
            break;
        }
        next += compare_versions(jars.items + next, jars.count - next, &change);
    }
    free(jars.items);
    return changes;
}
