#include "analyzer/engine/reports/source/text.h"

#include "analyzer/engine/model/spelling/language.h"
#include "base/utf8.h"

#include <ctype.h>
#include <string.h>

#define BLOCK_QUOTE "\"\"\""
#define SPACES " \t\f"

enum {
    TAB_WIDTH = 4,
    FIRST_NON_ASCII = 0x80,
    UTF8_PAIR_START = 0xc0,
    UTF8_PAYLOAD_BITS = 6,
};

static enum source_language language_of(const char *path)
{
    if (text_ends_with(path, ".java")) {
        return SOURCE_JAVA;
    }
    if (text_ends_with(path, ".kt") || text_ends_with(path, ".kts")) {
        return SOURCE_KOTLIN;
    }
    return text_ends_with(path, ".clj") || text_ends_with(path, ".cljc") ? SOURCE_CLOJURE
                                                                         : SOURCE_OTHER;
}

/* Zero bytes, which become spaces, do not count against it. */
static bool is_utf8(const char *bytes, size_t size)
{
    for (size_t start = 0; start < size;) {
        size_t length = strnlen(bytes + start, size - start);
        if (!utf8_is_valid(bytes + start, length)) {
            return false;
        }
        start += length + 1;
    }
    return true;
}

static const char *normalize(const char *bytes, size_t size, struct arena *arena)
{
    char *whole = arena_allocate(arena, size + 1, 2);
    if (!whole) {
        return NULL;
    }
    bool is_latin_1 = !is_utf8(bytes, size);
    char *end = whole;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte == '\r') {
            i += i + 1 < size && bytes[i + 1] == '\n';
            *end++ = '\n';
        } else if (is_latin_1 && byte >= FIRST_NON_ASCII) {
            *end++ = (char)(UTF8_PAIR_START | byte >> UTF8_PAYLOAD_BITS);
            *end++ = (char)(FIRST_NON_ASCII | (byte & ((1U << UTF8_PAYLOAD_BITS) - 1)));
        } else {
            *end++ = (char)(byte ? byte : ' ');
        }
    }
    if (end > whole && end[-1] != '\n') {
        *end = '\n';
    }
    return whole;
}

static size_t string_length(const char *start, enum source_language language)
{
    const char quote[] = {*start, '\0'};
    const char *closing =
        text_starts_with(start, BLOCK_QUOTE) && language != SOURCE_CLOJURE ? BLOCK_QUOTE : quote;
    bool has_lines = closing[1] || language == SOURCE_CLOJURE;
    bool has_escapes = !closing[1] || language == SOURCE_JAVA;
    const char *end = start + strlen(closing);
    while (*end && !text_starts_with(end, closing) && (has_lines || *end != '\n')) {
        end += has_escapes && *end == '\\' && end[1] ? 2 : 1;
    }
    return (size_t)(end - start) + (*end == *start ? strlen(closing) : 0);
}

static size_t comment_length(const char *start, enum source_language language)
{
    if (language == SOURCE_CLOJURE ? *start == ';' : *start == '/' && start[1] == '/') {
        return strcspn(start, "\n");
    }
    if (language == SOURCE_CLOJURE || *start != '/' || start[1] != '*') {
        return 0;
    }
    const char *end = strstr(start + 2, "*/");
    return end ? (size_t)(end + 2 - start) : strlen(start);
}

static void blank_out(char *code, enum source_language language)
{
    while (*code) {
        bool is_string = *code == '"' || (*code == '\'' && language != SOURCE_CLOJURE);
        size_t length = is_string ? string_length(code, language) : comment_length(code, language);
        if (length == 0) {
            code += *code == '\\' && code[1] ? 2 : 1; /* Clojure's \" and \; are characters */
        }
        for (; length > 0; length--, code++) {
            if (*code != '\n') {
                *code = is_string ? '"' : ' ';
            }
        }
    }
}

const struct source_text *source_text_of(const char *path, const char *bytes, size_t size,
                                         struct arena *arena)
{
    struct source_text *text = ARENA_NEW(arena, struct source_text, 1);
    const char *whole = normalize(bytes, size, arena);
    char *code = whole ? ARENA_NEW(arena, char, strlen(whole) + 1) : NULL;
    if (!text || !code) {
        return NULL;
    }
    *text = (struct source_text){path, language_of(path), whole, code, NULL, 0};
    for (size_t i = 0; whole[i]; i++) {
        code[i] = whole[i];
        text->line_count += whole[i] == '\n';
    }
    if (!(text->starts = ARENA_NEW(arena, uint32_t, (size_t)text->line_count + 2))) {
        return NULL;
    }
    for (uint32_t i = 0, line = 1; whole[i]; i++) {
        if (whole[i] == '\n') {
            text->starts[++line] = i + 1;
        }
    }
    blank_out(code, text->language);
    return text;
}

const char *source_line(const struct source_text *text, uint32_t line, struct arena *arena)
{
    if (line == 0 || line > text->line_count) {
        return NULL;
    }
    return text_before(text->whole + text->starts[line], text->whole + text->starts[line + 1] - 1,
                       arena);
}

const char *source_line_code(const struct source_text *text, uint32_t line)
{
    if (line == 0 || line > text->line_count) {
        return NULL;
    }
    const char *code = text->code + text->starts[line];
    code += strspn(code, SPACES);
    return *code == '\n' ? NULL : code;
}

uint32_t source_line_at(const struct source_text *text, const char *place)
{
    uint32_t low = 1;
    for (uint32_t high = text->line_count; low < high;) {
        uint32_t middle = low + (high - low + 1) / 2;
        if (text->code + text->starts[middle] <= place) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' ||
           (unsigned char)letter >= FIRST_NON_ASCII;
}

const char *source_find_word(const struct source_text *text, const char *start, const char *word)
{
    for (; *word && (start = strstr(start, word)); start++) {
        if ((start == text->code || !is_name_letter(start[-1])) &&
            !is_name_letter(start[strlen(word)])) {
            return start;
        }
    }
    return NULL;
}

const char *source_expand_tabs(const char *line, struct arena *arena)
{
    char *expanded = strchr(line, '\t') ? arena_allocate(arena, strlen(line) + 1, TAB_WIDTH) : NULL;
    size_t column = 0;
    for (char *end = expanded; end && *line; line++) {
        if (*line == '\t') {
            do {
                *end++ = ' ';
            } while (++column % TAB_WIDTH != 0);
        } else {
            *end++ = *line;
            column += ((unsigned char)*line & UTF8_PAIR_START) != FIRST_NON_ASCII;
        }
    }
    return expanded ? expanded : line;
}
