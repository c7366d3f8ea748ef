#include "analyzer/formats/foreign_names.h"

#include "analyzer/formats/demangle.h"
#include "profile/java_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define TYPE_CODES "ZBCSIJFD"

enum {
    MAX_NAME = 2048 /* a longer name is left as it is */
};

static bool is_one_of(char letter, const char *letters)
{
    return letter != '\0' && strchr(letters, letter) != NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Where the type that starts at `at` ends, or 0. */
static size_t skip_type(const char *text, size_t size, size_t at)
{
    while (at < size && text[at] == '[') {
        at++;
    }
    if (at < size && text[at] == 'L') {
        while (at < size && !is_one_of(text[at], ";|() ")) {
            at++;
        }
        return at < size && is_one_of(text[at], ";|") ? at + 1 : 0;
    }
    return at < size && is_one_of(text[at], TYPE_CODES "V") ? at + 1 : 0;
}

size_t foreign_descriptor_length(const char *text, size_t size)
{
    size_t at = size > 0 && *text == '(';
    while (at > 0 && at < size && text[at] != ')') {
        at = skip_type(text, size, at);
    }
    return at > 0 && at < size ? skip_type(text, size, at + 1) : 0;
}

/* Writes the descriptor of a type as the source has it, such as "int[]". Returns its end. */
static char *put_source_type(char *out, const char *type, size_t length)
{
    static const char *const PRIMITIVES[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    for (; length > 2 && starts_with(type + length - 2, "[]"); length -= 2) {
        *out++ = '[';
    }
    for (size_t i = 0; i < COUNT_OF(PRIMITIVES); i++) {
        if (length == strlen(PRIMITIVES[i]) && starts_with(type, PRIMITIVES[i])) {
            *out++ = TYPE_CODES[i];
            return out;
        }
    }
    *out++ = 'L';
    for (size_t i = 0; i < length; i++) {
        /* A dot after a class's name leads to a nested class. */
        bool is_nested = isupper((unsigned char)*type);
        *out++ = (char)(type[i] != '.' ? type[i] : is_nested ? '$' : '/');
    }
    *out++ = ';';
    return out;
}

/* The descriptor for "(String, int[])". The result's type is not known, and nothing shows it. */
static uint32_t describe_parameters(struct model *model, const char *list)
{
    char descriptor[2 * MAX_NAME] = "(";
    char *end = descriptor + 1;
    for (list++; *(list += strspn(list, ", ")) != ')';) {
        size_t length = strcspn(list, ",)");
        end = put_source_type(end, list, length);
        list += length;
    }
    stpcpy(end, ")V");
    return model_string(model, descriptor);
}

/* Cuts a descriptor or a list of parameter types off the name of a method. */
static void take_signature(struct model *model, char *name, struct function *function)
{
    char *open = name + strcspn(name, "( ");
    size_t length = strlen(open);
    if (*open != '(' || !memchr(name, '.', (size_t)(open - name)) || open[-1] == '.') {
        return;
    }
    if (foreign_descriptor_length(open, length) == length) {
        for (char *bar = open; (bar = strchr(bar, '|'));) {
            *bar = ';';
        }
        function->signature = model_string(model, open);
        function->kind = FUNCTION_JAVA;
        *open = '\0';
    } else if (strcmp(open, "(Native Method)") == 0 || strcmp(open, "(Unknown Source)") == 0) {
        *open = '\0';
    } else if (1 + strcspn(open + 1, "():*&<") == length - 1 && open[length - 1] == ')') {
        function->signature = describe_parameters(model, open);
        *open = '\0';
    }
}

/* Pyroscope writes a native function as a method of its library: libc.so.6.read. */
static bool take_library(struct model *model, const char *name, struct function *function)
{
    const char *end = strstr(name, ".so.");
    const char *file = end ? memrchr(name, '/', (size_t)(end - name)) : NULL;
    if (!end ||
        !(*name == '/' || starts_with(file ? file + 1 : name, "lib") || starts_with(name, "ld-"))) {
        return false;
    }
    for (end += strlen(".so"); *end == '.' && isdigit((unsigned char)end[1]);) {
        end += 1 + strspn(end + 1, DIGITS);
    }
    function->kind = FUNCTION_NATIVE;
    if (*end == '.' && end[1] != '\0') {
        function->binary = model_string_sized(model, name, (size_t)(end - name));
        function->name = demangle(model, model_string(model, end + 1));
    }
    return true;
}

/* perf's maps have Ljava/util/HashMap;::put, and stackcollapse-perf.pl turns the ';' into ':'. */
static void mend_perf_name(char *name)
{
    char *colon = name + strcspn(name, ": ");
    size_t length = starts_with(colon, ":.") ? 2 : strspn(colon, ":");
    bool has_package = *name != '/' && memchr(name, '/', (size_t)(colon - name));
    if (length < 2 || (!has_package && starts_with(colon, "::") && length == 2)) {
        return;
    }
    *colon = '.';
    memmove(colon + 1, colon + length, strlen(colon + length) + 1);
    if (has_package && name[0] == 'L' && islower((unsigned char)name[1])) {
        memmove(name, name + 1, strlen(name));
    }
}

/* Tells java/util/HashMap.put from a path, and from Go's net/http.Serve and example.com/a/B.c. */
static bool is_java_method(const char *name, const char *dot)
{
    const char *slash = memrchr(name, '/', (size_t)(dot - name));
    if (strstr(name, "$$Lambda")) {
        return true;
    }
    if (!slash || name[strcspn(name, "./")] == '.') {
        return false;
    }
    return isupper((unsigned char)slash[1]) || memchr(name, '$', (size_t)(dot - name)) ||
           starts_with(name, "com/") || starts_with(name, "org/");
}

/* A stack trace has a module or a class loader first: java.base@21/java.lang.Thread, app//a.B. */
static const char *skip_module(const char *name)
{
    const char *slash = name + strcspn(name, "/:( ");
    bool is_jdk_module = starts_with(name, "java.") || starts_with(name, "jdk.");
    if (slash > name && starts_with(slash, "//")) {
        return slash + strlen("//");
    }
    return is_jdk_module && *slash == '/' && islower((unsigned char)slash[1]) ? slash + 1 : name;
}

static struct function respell(struct model *model, struct function function, bool is_compiled_java)
{
    char name[MAX_NAME];
    const char *written = model_text(model, function.name);
    if (strlen(written) >= sizeof name || take_library(model, written, &function)) {
        return function;
    }
    written = skip_module(written);
    /* Pyroscope leaves the dot where a frame has no class. */
    stpcpy(name, written + (written[0] == '.' && isalpha((unsigned char)written[1])));
    mend_perf_name(name);
    take_signature(model, name, &function);
    const char *dot = strrchr(name, '.');
    bool may_be_java =
        dot && *name != '/' && !strpbrk(name, is_compiled_java ? ":(" : " :(") && !strchr(dot, '/');
    if (may_be_java &&
        (is_compiled_java || function.kind == FUNCTION_JAVA || is_java_method(name, dot))) {
        char spelled[2 * MAX_NAME];
        size_t length = java_class_name(spelled, MAX_NAME, name, (size_t)(dot - name));
        stpcpy(spelled + length, dot);
        function.name = model_string(model, spelled);
        function.kind = FUNCTION_JAVA;
    } else {
        function.name = demangle(model, model_string(model, name));
    }
    return function;
}

struct function foreign_function(struct model *model, struct function function)
{
    return respell(model, function, false);
}

/* Cuts off an ending such as "_[j]", and returns its letter, or '\0'. */
static char take_code_kind(char *text)
{
    size_t length = strlen(text);
    char *suffix = length > strlen("_[j]") ? text + length - strlen("_[j]") : NULL;
    if (!suffix || !starts_with(suffix, "_[") || text[length - 1] != ']') {
        return '\0';
    }
    *suffix = '\0';
    return text[length - 2];
}

/* Where `mark` stands, if only a number and `ending` follow it; else NULL. */
static char *find_number(char *text, char mark, const char *ending)
{
    char *at = strrchr(text, mark);
    const char *number = at ? at + 1 + (at[1] == '-') : "";
    size_t digits = strspn(number, DIGITS);
    bool is_found = at && digits > 0 && strcmp(number + digits, ending) == 0;
    return is_found && memchr(text, '.', (size_t)(at - text)) && at[-1] != ':' ? at : NULL;
}

/* jfrconv writes "a.B.c:12" or "a.B.c@7", a stack trace "a.B.c(B.java:12)", and py-spy
 * "c (b.py:12)". Without its file, the last would not tell functions of one name apart. */
static uint32_t take_line(struct model *model, char *text, struct function *function)
{
    char *mark = find_number(text, '@', "");
    if (mark) {
        *mark = '\0';
        return 0;
    }
    char *open = strrchr(text, '(');
    if (!(mark = find_number(text, ':', "")) && !(open && (mark = find_number(open, ':', ")")))) {
        return 0;
    }
    char *rest;
    uint32_t line = foreign_line(strtoll(mark + 1, &rest, 10));
    if (*rest == ')' && open > text && open[-1] != ' ') {
        function->file = model_string_sized(model, open + 1, (size_t)(mark - open) - 1);
        *open = '\0';
    } else {
        memmove(mark, rest, strlen(rest) + 1);
    }
    return line;
}

uint32_t foreign_frame(struct model *model, char *text)
{
    char code_kind = take_code_kind(text);
    if (*text == '[' && text[strlen(text) - 1] == ']') {
        return model_marker_frame(model, text);
    }
    struct function function = {.kind = FUNCTION_PLAIN};
    uint32_t line = take_line(model, text, &function);
    function.name = model_string(model, text);
    function = respell(model, function, is_one_of(code_kind, "ji01"));
    if (function.kind == FUNCTION_PLAIN && !strchr(model_text(model, function.name), '.')) {
        function.kind = FUNCTION_NATIVE;
    }
    return model_frame(model, model_function(model, function), line);
}
