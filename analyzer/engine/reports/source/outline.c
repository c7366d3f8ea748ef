#include "analyzer/engine/reports/source/outline.h"

#include "analyzer/engine/model/spelling/language.h"
#include "analyzer/engine/select/names.h"

#include <string.h>

#define BLANKS " \t\f\n"

enum {
    MAX_HEADER_LINES = 40, /* between a method's name and its first code */
};

struct declaration {
    struct line_range lines;
    const char *body; /* its opening brace, in the text's code */
};

/* The bracket that closes the one at `open`, or the end of the code. */
static const char *closing_of(const char *open)
{
    for (size_t depth = 0; *open; open++) {
        depth += *open == '(' || *open == '{';
        if ((*open == ')' || *open == '}') && --depth == 0) {
            break;
        }
    }
    return open;
}

/* The innermost Java method of this name around the line. */
static struct declaration java_declaration(const struct source_text *text, const char *name,
                                           uint32_t line)
{
    struct declaration found = {0};
    const char *limit = text->code + text->starts[line + 1];
    for (const char *word = text->code;
         (word = source_find_word(text, word, name)) && word < limit;) {
        const char *start = word;
        word += strlen(name);
        const char *next = word + strspn(word, BLANKS);
        if (*next != '(') {
            continue;
        }
        if (!*(next = closing_of(next))) {
            break;
        }
        next += 1 + strspn(next + 1, BLANKS "[]");
        next += text_starts_with(next, "throws") ? strcspn(next, "{;") : 0;
        uint32_t last = *next == '{' ? source_line_at(text, closing_of(next)) : 0;
        if (last >= line) {
            found = (struct declaration){{source_line_at(text, start), last}, next};
        }
    }
    return found;
}

static size_t indent_of(const struct source_text *text, uint32_t line)
{
    return (size_t)(source_line_code(text, line) - (text->code + text->starts[line]));
}

static bool line_has_word(const struct source_text *text, uint32_t line, const char *word)
{
    const char *found = source_find_word(text, text->code + text->starts[line], word);
    return found && found < text->code + text->starts[line + 1];
}

static bool line_declares(const struct source_text *text, uint32_t line, const char *name)
{
    static const char *const KEYWORDS[] = {"fun", "def", "defn", "defmethod", "defmacro", "val"};
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++) {
        if (line_has_word(text, line, KEYWORDS[i])) {
            return line_has_word(text, line, name);
        }
    }
    return false;
}

/* In the other languages a method ends where the indentation returns to that of its name. */
static struct line_range indented_lines(const struct source_text *text, const char *name,
                                        struct line_range known)
{
    uint32_t first = known.first;
    while (!line_declares(text, first, name)) {
        if (--first == 0 || known.first - first > MAX_HEADER_LINES) {
            return (struct line_range){0};
        }
    }
    uint32_t last = known.last;
    for (uint32_t line = last + 1; line <= text->line_count; line++) {
        const char *code = source_line_code(text, line);
        if (code && indent_of(text, line) <= indent_of(text, first)) {
            bool closes = *code == '}' && indent_of(text, line) == indent_of(text, first);
            return (struct line_range){first, closes ? line : last};
        }
        last = code ? line : last;
    }
    return (struct line_range){first, last};
}

/* What the source calls the method. A constructor has its class's name. */
static const char *declared_name(const struct model *model, uint32_t function, struct arena *arena)
{
    struct spelling spelling = model_spelling(model, function);
    const char *name = model_text(model, spelling.name);
    size_t length =
        spelling.scope ? strlen(model_text(model, spelling.scope)) : name_class_length(name);
    if (strcmp(name + length, ".<init>") != 0) {
        return name + length + (name[length] != '\0');
    }
    const char *start = name + length;
    while (start > name && start[-1] != '.' && start[-1] != '$') {
        start--;
    }
    return text_before(start, name + length, arena);
}

struct line_range source_method_lines(const struct source_text *text, const struct model *model,
                                      uint32_t function, struct line_range known,
                                      struct arena *arena)
{
    if (known.first == 0) {
        return known;
    }
    const char *name = declared_name(model, function, arena);
    return text->language == SOURCE_JAVA ? java_declaration(text, name, known.last).lines
                                         : indented_lines(text, name, known);
}

bool source_is_shared(const struct model *model, uint32_t first, uint32_t second)
{
    const struct function *one = model_function_at(model, first);
    const struct function *other = model_function_at(model, second);
    if (one->file != other->file || one->binary != other->binary || one->kind != other->kind) {
        return false;
    }
    const char *names[] = {model_text(model, one->name), model_text(model, other->name)};
    size_t lengths[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t outer = strcspn(names[i], "$");
        size_t whole = name_class_length(names[i]);
        lengths[i] = outer < whole ? outer : whole;
        lengths[i] = one->file ? name_package_length(names[i]) : lengths[i];
    }
    return lengths[0] == lengths[1] && strncmp(names[0], names[1], lengths[0]) == 0;
}

/* Bridges, and the methods of records, enums and Lombok, get the line of a type or annotation. */
static bool may_hold_generated_code(const struct source_text *text, uint32_t line)
{
    static const char *const KEYWORDS[] = {"class", "enum", "record", "interface", "new"};
    const char *code = text->code + text->starts[line];
    bool has_keyword = code[strcspn(code, "@\n")] == '@';
    for (size_t i = 0; i < COUNT_OF(KEYWORDS) && !has_keyword; i++) {
        has_keyword = line_has_word(text, line, KEYWORDS[i]);
    }
    return has_keyword;
}

/* Whether a method's first code can be on this line: no whole statement with code is above it. */
static bool starts_at(const struct source_text *text, struct declaration method, uint32_t line)
{
    const char *statement = method.body + 1 + strspn(method.body + 1, BLANKS);
    if (source_line_at(text, statement) > line) {
        return false;
    }
    const char *limit = text->code + text->starts[line];
    bool has_code = false;
    for (const char *next = statement; next < limit && *next; next++) {
        has_code |= *next == '=' || *next == '(';
        if (*next == ';' && has_code && !text_starts_with(statement, "if")) {
            return false; /* the compiler drops what `if (false)` guards */
        }
        if ((*next == '(' || *next == '{') && !*(next = closing_of(next))) {
            break;
        }
        if (*next == ';' || *next == '}') {
            statement = next + 1 + strspn(next + 1, BLANKS);
            has_code = false;
        }
    }
    return true;
}

static const char *line_misfit(const struct source_text *text, const struct model *model,
                               uint32_t function, uint32_t line, struct arena *arena)
{
    const struct function *recorded = model_function_at(model, function);
    if (line > text->line_count) { /* Kotlin numbers the lines of inlined code past the end */
        return text->language == SOURCE_KOTLIN ? NULL : "past the end of the file";
    }
    if (line <= 1) { /* as compilers number generated code */
        return NULL;
    }
    if (!source_line_code(text, line)) {
        return "which is blank or a comment in the file";
    }
    const char *method = model_text(model, recorded->name);
    method += name_class_length(method) + 1;
    if (text->language != SOURCE_JAVA || strpbrk(method, "$<")) {
        return NULL;
    }
    struct declaration declaration =
        java_declaration(text, declared_name(model, function, arena), line);
    if (!declaration.body) {
        const char *code = source_line_code(text, line);
        bool may_open_class =
            strchr(model_text(model, recorded->name), '$') && code[strcspn(code, "{\n")] == '{';
        return may_open_class || may_hold_generated_code(text, line)
                   ? NULL
                   : "outside that method in the file";
    }
    return line != recorded->first_line || starts_at(text, declaration, line)
               ? NULL
               : "which is not that method's first in the file";
}

const char *source_misfit(const struct source_text *text, const struct model *model,
                          uint32_t function, struct arena *arena)
{
    for (uint32_t id = 0; id < model->frames.keys.count; id++) {
        const struct frame *frame = model_frame_at(model, id);
        if (frame->line == 0 || !source_is_shared(model, function, frame->function)) {
            continue;
        }
        const uint32_t lines[] = {frame->line, model_function_of(model, id)->first_line};
        for (size_t i = 0; i < COUNT_OF(lines); i++) {
            const char *fault = line_misfit(text, model, frame->function, lines[i], arena);
            if (fault) {
                return arena_format(arena, "%s has code at line %u, %s",
                                    name_without_package(model_method_name(model, id)), lines[i],
                                    fault);
            }
        }
    }
    return NULL;
}

/* The package is the namespace less its last part, with '_' for '-'. */
static bool declares_namespace(const struct source_text *text, const char *package)
{
    const char *name = source_find_word(text, text->code, "ns");
    if (!name || !*package) {
        return !*package;
    }
    name += strlen("ns") + strspn(name + strlen("ns"), BLANKS);
    for (; *package && *package == (*name == '-' ? '_' : *name); package++) {
        name++;
    }
    return !*package && *name == '.';
}

bool source_has_package(const struct source_text *text, const char *package)
{
    if (text->language == SOURCE_CLOJURE) {
        return declares_namespace(text, package);
    }
    const char *clause = source_find_word(text, text->code, "package");
    if (!clause) {
        return !*package;
    }
    /* Scala may name a package in several clauses. */
    for (bool is_first = true; clause && *package; is_first = false) {
        const char *name = clause + strlen("package");
        name += strspn(name, BLANKS);
        size_t length = strcspn(name, BLANKS ";{");
        package += !is_first;
        if (strncmp(package, name, length) != 0 || (package[length] && package[length] != '.')) {
            return false;
        }
        package += length;
        if (!*package) {
            return true;
        }
        clause = source_find_word(text, name, "package");
    }
    return false;
}
