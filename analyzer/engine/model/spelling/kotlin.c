#include "analyzer/engine/model/spelling/language.h"

#include <ctype.h>
#include <string.h>

#define LAMBDA "$lambda"
#define ACCESSOR "access$"

enum {
    HASH_LENGTH = 7
};

/* Where a file's class, such as ShopKt, has its "Kt"; or NULL. */
static const char *file_mark(const char *class_name)
{
    for (const char *mark = class_name; (mark = strstr(mark, "Kt")); mark++) {
        if (mark > class_name && (!mark[2] || mark[2] == '$' || text_starts_with(mark, "Kt__"))) {
            return mark;
        }
    }
    return NULL;
}

/* A method that takes or is part of an inline class gets "-impl", or a hash of its parameters. */
static const char *inline_class_mark(const char *method)
{
    const char *mark = strchr(method, '-');
    size_t length = mark && mark > method ? strcspn(mark + 1, "$") : 0;
    if (length >= strlen("impl") && length <= strlen("impl0") && text_starts_with(mark, "-impl")) {
        return mark;
    }
    bool looks_random = false;
    for (size_t i = 1; length == HASH_LENGTH && i <= length; i++) {
        looks_random |= isupper((unsigned char)mark[i]) || isdigit((unsigned char)mark[i]);
    }
    return looks_random && !memchr(mark, ' ', length) ? mark : NULL;
}

/* A lambda's number follows '$', or in older versions '-'. */
static const char *last_number(const char *method)
{
    const char *mark = text_numbered_end(method, "$");
    return mark ? mark : text_numbered_end(method, "-");
}

static const char *spell_method(const char *method, struct arena *arena)
{
    const char *roles = "";
    const char *shorter = text_without_end(method, "$default", arena);
    if (shorter != method) {
        roles = "{defaults}";
    }
    method = text_without_end(shorter, "$suspendImpl", arena);
    if (text_starts_with(method, ACCESSOR) && method[strlen(ACCESSOR)]) {
        method += strlen(ACCESSOR);
        roles = "{accessor}";
    }
    /* A nested lambda is run$lambda$1$lambda$0, and in newer versions run$lambda$1$0. */
    for (const char *number; strstr(method, LAMBDA) && (number = last_number(method));) {
        roles = arena_format(arena, "{lambda#%s}%s", number + 1, roles);
        method = text_without_end(text_before(method, number, arena), LAMBDA, arena);
    }
    const char *mark = inline_class_mark(method);
    if (mark) {
        method =
            arena_format(arena, "%.*s%s", (int)(mark - method), method, mark + strcspn(mark, "$"));
    }
    return arena_format(arena, "%s%s", method, roles);
}

/* A lambda may be a class, such as Shop$run$1$2, whose `invoke` has its body. */
static struct name_parts spell_lambda_class(struct name_parts name, struct arena *arena)
{
    const char *owner = name.class_name;
    const char *roles = "";
    for (const char *mark; (mark = text_numbered_end(owner, "$"));) {
        roles = arena_format(arena, "{lambda#%s}%s", mark + 1, roles);
        owner = text_before(owner, mark, arena);
    }
    const char *function = owner;
    while ((function = strchr(function + (*function != '\0'), '$')) &&
           !islower((unsigned char)function[1])) {
    }
    if (*roles && function) {
        name.class_name = text_before(owner, function, arena);
        name.method = arena_format(arena, "%s%s", function + 1, roles);
    }
    return name;
}

static struct name_parts spell(struct name_parts name, struct arena *arena)
{
    name.method = spell_method(name.method, arena);
    if (strcmp(name.method, "invoke") == 0 || strcmp(name.method, "invokeSuspend") == 0) {
        name = spell_lambda_class(name, arena);
    }
    name.class_name = text_without_end(name.class_name, "$DefaultImpls", arena);
    const char *mark = file_mark(name.class_name);
    if (mark) { /* CollectionsKt___CollectionsKt is one of the files behind CollectionsKt */
        name.class_name = arena_format(arena, "%.*s%s", (int)(mark - name.class_name),
                                       name.class_name, mark + strcspn(mark, "$"));
    }
    return name;
}

static bool recognizes(struct name_parts name, bool has_runtime)
{
    (void)has_runtime;
    return file_mark(name.class_name) || text_ends_with(name.class_name, "$DefaultImpls") ||
           text_ends_with(name.method, "$default") || text_ends_with(name.method, "$suspendImpl") ||
           strcmp(name.method, "invokeSuspend") == 0 || inline_class_mark(name.method) ||
           (strstr(name.method, LAMBDA) && last_number(name.method) &&
            !text_starts_with(name.method, "lambda$"));
}

const struct language KOTLIN = {{".kt", ".kts"}, "kotlin.", recognizes, spell};
