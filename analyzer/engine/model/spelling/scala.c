/* Scala 2.11 to 3. */
#include "analyzer/engine/model/spelling/language.h"

#include <ctype.h>
#include <string.h>

#define LAMBDA "$anonfun"

static const struct replacement OPERATORS[] = {
    {"$tilde", "~"},   {"$eq", "="},      {"$less", "<"}, {"$greater", ">"}, {"$bang", "!"},
    {"$hash", "#"},    {"$percent", "%"}, {"$up", "^"},   {"$amp", "&"},     {"$bar", "|"},
    {"$times", "*"},   {"$div", "/"},     {"$plus", "+"}, {"$minus", "-"},   {"$colon", ":"},
    {"$bslash", "\\"}, {"$qmark", "?"},   {"$at", "@"},   {"$u0020", " "},   {0},
};

/* Methods that the compiler derives from one in the source. */
static const struct replacement ENDINGS[] = {
    {"$adapted", "{adapter}"},
    {"$lzycompute", "{lazy}"},
    {"$lzyINIT1", "{lazy}"},
    {"$extension", ""},
    {"$", ""},
    {0},
};

static const char *after_operator(const char *text)
{
    for (const struct replacement *row = OPERATORS; row->code; row++) {
        if (text_starts_with(text, row->code)) {
            return text + strlen(row->code);
        }
    }
    return NULL;
}

/* An operator is a whole name, or follows an underscore. `Foo$update` has none, despite "$up". */
static const char *spell_operators(const char *name, struct arena *arena)
{
    const char *start = name;
    while (*start) {
        const char *end = start;
        bool may_start = start == name || start[-1] == '_' || start[-1] == '$';
        for (const char *next; may_start && (next = after_operator(end));) {
            end = next;
        }
        if (end > start && !isalpha((unsigned char)*end)) {
            return arena_format(arena, "%.*s%s%s", (int)(start - name), name,
                                text_replace(text_before(start, end, arena), OPERATORS, arena),
                                end);
        }
        start = end > start ? end : start + 1;
    }
    return name;
}

/* Where a version for primitive types has its "$mcII$sp" or "$mVc$sp"; or NULL. */
static const char *specialization_of(const char *name)
{
    for (const char *mark = name; (mark = strstr(mark, "$m")); mark++) {
        const char *end = mark + strlen("$m") + strspn(mark + strlen("$m"), "cBCDFIJLSVZ");
        if (mark > name && strcmp(end, "$sp") == 0) {
            return mark;
        }
    }
    return NULL;
}

static const char *without_specialization(const char *name, struct arena *arena)
{
    const char *mark = specialization_of(name);
    return mark ? text_before(name, mark, arena) : name;
}

/* A private member that other classes reach is called com$acme$Shop$$price. */
static const char *without_owner(const char *name)
{
    const char *mark = strstr(name, "$$");
    bool has_owner =
        mark && mark > name && *name != '$' && mark[2] && !text_starts_with(mark + 1, LAMBDA);
    return has_owner ? mark + 2 : name;
}

static const char *numbered(const char *name, const char *mark, const char *kind,
                            struct arena *arena)
{
    return arena_format(arena, "%s{%s#%s}", spell_operators(text_before(name, mark, arena), arena),
                        kind, strrchr(mark, '$') + 1);
}

/* Scala 2 has $anonfun$run$1, and Scala 3 run$$anonfun$1. */
static const char *spell_lambda(const char *name, struct arena *arena)
{
    const char *number = text_numbered_end(name, "$");
    if (!number) {
        return name;
    }
    const char *mark = strstr(name, LAMBDA);
    const char *start = mark == name ? name + strlen(LAMBDA) : name;
    const char *end = mark == name ? number : mark - (mark[-1] == '$');
    start += mark == name && start < end;
    const char *outer = start < end ? text_before(start, end, arena) : "";
    return arena_format(arena, "%s{lambda#%s}", spell_operators(without_owner(outer), arena),
                        number + 1);
}

static const char *spell_method(const char *name, struct arena *arena)
{
    const char *role = "";
    name = without_specialization(name, arena);
    for (const struct replacement *row = ENDINGS; row->code && *name != '\0'; row++) {
        const char *shorter = text_without_end(name, row->code, arena);
        if (shorter != name && strcmp(name, "$init$") != 0) {
            name = shorter;
            role = row->text;
            break;
        }
    }
    const char *mark;
    if (strstr(name, LAMBDA)) {
        name = spell_lambda(name, arena);
    } else if ((mark = text_numbered_end(name = without_owner(name), "$default$"))) {
        name = numbered(name, mark, "default", arena);
    } else if ((mark = text_numbered_end(name, "$")) && mark > name) {
        name = numbered(name, mark, "local", arena);
    } else {
        name = spell_operators(name, arena);
    }
    return arena_format(arena, "%s%s", name, role);
}

static struct name_parts spell(struct name_parts name, struct arena *arena)
{
    const char *class_name = without_specialization(name.class_name, arena);
    const char *lambda = strstr(class_name, "$" LAMBDA "$");
    name.method = spell_method(name.method, arena);
    /* Up to Scala 2.11, a lambda is a class: Shop$$anonfun$run$1$$anonfun$apply$2. */
    if (lambda && lambda > class_name && strcmp(name.method, "apply") == 0) {
        name.method = "";
        for (const char *part = lambda + 1; part;) {
            const char *next = strstr(part, "$" LAMBDA "$");
            const char *one = spell_lambda(next ? text_before(part, next, arena) : part, arena);
            const char *number = *name.method ? strchr(one, '{') : NULL;
            name.method = arena_format(arena, "%s%s", name.method, number ? number : one);
            part = next ? next + 1 : NULL;
        }
        class_name = text_before(class_name, lambda, arena);
    }
    class_name = text_without_end(text_without_end(class_name, "$class", arena), "$", arena);
    name.class_name = spell_operators(class_name, arena);
    return name;
}

static bool recognizes(struct name_parts name, bool has_runtime)
{
    const char *operator= strstr(name.method, "_$");
    return strstr(name.method, LAMBDA "$") || strstr(name.class_name, LAMBDA "$") ||
           text_ends_with(name.class_name, "$class") ||
           (text_ends_with(name.class_name, "$") && !strstr(name.class_name, "$$")) ||
           specialization_of(name.method) ||
           text_ends_with(name.method, "$lzycompute") ||
           (has_runtime && text_ends_with(name.method, "$extension")) ||
           after_operator(operator ? operator + 1 : name.method);
}

const struct language SCALA = {{".scala", ".sc"}, "scala.", recognizes, spell};
