#include "analyzer/engine/select/names.h"

#include "base/array.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool is_separator(char letter)
{
    return letter == '.' || letter == '$' || letter == ':' || letter == '/';
}

bool name_ends_with(const char *name, const char *wanted)
{
    size_t length = strlen(name);
    size_t wanted_length = strlen(wanted);
    if (length < wanted_length || strcmp(name + length - wanted_length, wanted) != 0) {
        return false;
    }
    return length == wanted_length || is_separator(name[length - wanted_length - 1]);
}

bool name_is_request(const char *name, const char *wanted)
{
    const char *path = strstr(name, " /");
    if (!path) {
        return name_ends_with(name, wanted);
    }
    size_t method_length = (size_t)(path - name);
    return strcmp(path + 1, wanted) == 0 || (strncasecmp(name, wanted, method_length) == 0 &&
                                             strcmp(path, wanted + method_length) == 0);
}

bool name_is_within(const char *name, const char *scope)
{
    size_t length = strlen(scope);
    while (length > 0 && (scope[length - 1] == '*' || scope[length - 1] == '.')) {
        length--; /* com.example.* is the package too */
    }
    return length > 0 && strncmp(name, scope, length) == 0 &&
           (name[length] == '\0' || name[length] == '{' || is_separator(name[length]));
}

static size_t before_last_dot(const char *name, size_t length)
{
    while (length > 0 && name[--length] != '.') {
    }
    return length;
}

size_t name_class_length(const char *method)
{
    return before_last_dot(method, strlen(method));
}

size_t name_package_length(const char *method)
{
    return before_last_dot(method, name_class_length(method));
}

const char *name_of_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

const char *name_without_package(const char *method)
{
    size_t before_parameters = strcspn(method, "(");
    size_t length = before_last_dot(method, before_last_dot(method, before_parameters));
    return length && strcspn(method, "[ /") >= before_parameters ? method + length + 1 : method;
}

/* Parameter types are shown with a space after each comma. */
static const char *space_parameters(struct arena *arena, const char *name)
{
    char *spaced = strchr(name, '(') ? arena_allocate(arena, strlen(name) + 1, 2) : NULL;
    for (char *end = spaced; end && *name; name++) {
        *end++ = *name;
        if (*name == ',' && name[1] != ' ') {
            *end++ = ' ';
        }
    }
    return spaced ? spaced : name;
}

static bool has_source_line(const char *text)
{
    static const char *const ENDINGS[] = {
        ".java:", ".kt:", ".scala:", ".clj:", ".cljc:", ".groovy:"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        if (strstr(text, ENDINGS[i])) {
            return true;
        }
    }
    return false;
}

const char *name_as_pasted(struct arena *arena, const char *text)
{
    text += strspn(text, " \t");
    const char *bracket = strchr(text, '(');
    if (bracket && has_source_line(bracket)) { /* at java.base/java.util.Map.put(Map.java:1) */
        text += strncmp(text, "at ", strlen("at ")) == 0 ? strlen("at ") : 0;
        return name_of_file(arena_format(arena, "%.*s", (int)(bracket - text), text));
    }
    const char *colon = strrchr(text, ':');
    bool has_line = colon && colon[1] && colon[1 + strspn(colon + 1, "0123456789")] == '\0';
    return space_parameters(arena, has_line ? arena_format(arena, "%.*s", (int)(colon - text), text)
                                            : text);
}

bool name_fits_stars(const char *name, const char *pattern)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

const char *name_shell_quote(struct arena *arena, const char *text)
{
    bool is_plain = *text != '\0';
    for (const char *at = text; *at; at++) {
        is_plain &= isalnum((unsigned char)*at) || strchr("_-+./@:,=%", *at);
    }
    if (is_plain) {
        return text;
    }
    static const char QUOTE[] = "'\\''";
    char *quoted = arena_allocate(arena, strlen(text) + 1, sizeof QUOTE);
    if (!quoted) {
        return "";
    }
    char *end = quoted;
    *end++ = '\'';
    for (; *text; text++) {
        if (*text == '\'') {
            end = stpcpy(end, QUOTE);
        } else {
            *end++ = *text;
        }
    }
    *end = '\'';
    return quoted;
}
