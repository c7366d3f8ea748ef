/* Each function is a class, named after its namespace and the functions around it. */
#include "analyzer/engine/model/spelling/language.h"

#include <ctype.h>
#include <string.h>

static const struct replacement CHARACTERS[] = {
    {"_COLON_", ":"},
    {"_PLUS_", "+"},
    {"_GT_", ">"},
    {"_LT_", "<"},
    {"_EQ_", "="},
    {"_TILDE_", "~"},
    {"_BANG_", "!"},
    {"_CIRCA_", "@"},
    {"_SHARP_", "#"},
    {"_SINGLEQUOTE_", "'"},
    {"_DOUBLEQUOTE_", "\""},
    {"_PERCENT_", "%"},
    {"_CARET_", "^"},
    {"_AMPERSAND_", "&"},
    {"_STAR_", "*"},
    {"_BAR_", "|"},
    {"_LBRACE_", "{"},
    {"_RBRACE_", "}"},
    {"_LBRACK_", "["},
    {"_RBRACK_", "]"},
    {"_SLASH_", "/"},
    {"_BSLASH_", "\\"},
    {"_QMARK_", "?"},
    {"_DOT_", "."},
    {"_", "-"},
    {0},
};

static bool is_body(const char *method)
{
    return strcmp(method, "invoke") == 0 || strcmp(method, "invokeStatic") == 0 ||
           strcmp(method, "invokePrim") == 0 || strcmp(method, "doInvoke") == 0;
}

/* The compiler's counter, as in fn__123 and eval45, differs from run to run. */
static const char *spell_function(const char *name, struct arena *arena)
{
    for (const char *mark; (mark = text_numbered_end(name, "__")) && mark > name;) {
        name = text_before(name, mark, arena);
    }
    return text_numbered_end(name, "eval") == name ? "eval" : text_replace(name, CHARACTERS, arena);
}

static struct name_parts spell(struct name_parts name, struct arena *arena)
{
    const char *part = strchr(name.class_name, '$');
    name.package = text_replace(name.package, CHARACTERS, arena);
    if (!part || part == name.class_name) { /* a type, or the loader of a namespace */
        const char *class_name = text_without_end(name.class_name, "__init", arena);
        name.class_name = text_replace(class_name, CHARACTERS, arena);
        name.method =
            *name.method == '_' ? name.method : text_replace(name.method, CHARACTERS, arena);
        return name;
    }
    name.class_name = text_replace(text_before(name.class_name, part, arena), CHARACTERS, arena);
    const char *path = "";
    while (part) {
        const char *next = strchr(++part, '$');
        path = arena_format(arena, "%s%s%s", path, *path ? "/" : "",
                            spell_function(next ? text_before(part, next, arena) : part, arena));
        part = next;
    }
    name.separator = "/";
    name.method = is_body(name.method) ? path : arena_format(arena, "%s/%s", path, name.method);
    return name;
}

static bool recognizes(struct name_parts name, bool has_runtime)
{
    if (!islower((unsigned char)*name.class_name) || strstr(name.class_name, "$$")) {
        return false;
    }
    if (!strchr(name.class_name, '$')) {
        return has_runtime && text_ends_with(name.class_name, "__init");
    }
    return has_runtime ? is_body(name.method) || text_numbered_end(name.class_name, "__")
                       : strcmp(name.method, "invokeStatic") == 0 ||
                             (is_body(name.method) && text_numbered_end(name.class_name, "__"));
}

const struct language CLOJURE = {
    {".clj", ".cljc", "NO_SOURCE_FILE", "NO_SOURCE_PATH"}, "clojure.", recognizes, spell};
