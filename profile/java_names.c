#include "profile/java_names.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define REPLACEMENT_CHARACTER 0xFFFD
#define FIRST_HIGH_SURROGATE 0xD800
#define FIRST_LOW_SURROGATE 0xDC00
#define SURROGATE_RANGE 0x400
#define FIRST_SUPPLEMENTARY 0x10000
#define LAST_CODE_POINT 0x10FFFF
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct span {
    const char *start;
    size_t length;
};

struct sink {
    char *out;
    size_t capacity;
    size_t length;
    bool full;
};

/* A generated class's name has `marker`, then characters that differ from run to run. */
struct run_specific {
    const char *marker;
    size_t dropped; /* how many of the marker's last characters go too */
    int (*varies)(int);
};

static int is_digit(int character)
{
    return character >= '0' && character <= '9';
}

static int is_alphanumeric(int character)
{
    int lower = character | ('a' - 'A');
    return is_digit(character) || (lower >= 'a' && lower <= 'z');
}

static const struct run_specific run_specifics[] = {
    {"$$Lambda$", 1, is_digit},
    {"$Proxy", 0, is_digit},
    {"jdk.proxy", 0, is_digit},
    {"jdk.MHProxy", 0, is_digit},
    {"reflect.GeneratedMethodAccessor", 0, is_digit},
    {"reflect.GeneratedConstructorAccessor", 0, is_digit},
    {"reflect.GeneratedSerializationConstructorAccessor", 0, is_digit},
    {"CGLIB$$", 2, isxdigit},
    {"ByGuice$$", 2, isxdigit},
    {"$ByteBuddy$", 1, is_alphanumeric},
    {"$HibernateProxy$", 1, is_alphanumeric},
    {"$MockitoMock$", 1, is_alphanumeric},
};

static void skip(struct span *text, size_t count)
{
    text->start += count;
    text->length -= count;
}

/* Takes one sequence of bytes. Surrogates pass; modified UTF-8's NUL counts as invalid. */
static uint32_t take_sequence(struct span *text)
{
    static const uint32_t smallest[] = {0, 1, 0x80, 0x800, FIRST_SUPPLEMENTARY};
    const unsigned char *bytes = (const unsigned char *)text->start;
    unsigned lead = bytes[0];
    size_t size = lead < 0xC0 || lead >= 0xF8 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    uint32_t value = size > 1 ? lead & (0x7FU >> size) : lead < 0x80 ? lead : 0;
    size_t used = 1;
    while (used < size && used < text->length && (bytes[used] & 0xC0) == 0x80) {
        value = value << 6 | (bytes[used++] & 0x3F);
    }
    skip(text, used);
    bool valid = used == size && value >= smallest[size] && value <= LAST_CODE_POINT;
    return valid ? value : REPLACEMENT_CHARACTER;
}

static uint32_t take_character(struct span *text)
{
    uint32_t first = take_sequence(text);
    uint32_t high = first - FIRST_HIGH_SURROGATE;
    if (high >= 2 * SURROGATE_RANGE) {
        return first;
    }
    if (high < SURROGATE_RANGE && text->length > 0) {
        struct span rest = *text;
        uint32_t low = take_sequence(&rest) - FIRST_LOW_SURROGATE;
        if (low < SURROGATE_RANGE) {
            *text = rest;
            return FIRST_SUPPLEMENTARY + high * SURROGATE_RANGE + low;
        }
    }
    return REPLACEMENT_CHARACTER;
}

static void put_character(struct sink *sink, uint32_t value)
{
    static const unsigned char leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = value < 0x80 ? 1 : value < 0x800 ? 2 : value < FIRST_SUPPLEMENTARY ? 3 : 4;
    sink->full = sink->full || sink->length + size >= sink->capacity;
    if (sink->full) {
        return;
    }
    char *bytes = sink->out + sink->length;
    for (size_t i = size - 1; i > 0; i--) {
        bytes[i] = (char)(0x80 | (value & 0x3F));
        value >>= 6;
    }
    bytes[0] = (char)(leads[size] | value);
    sink->length += size;
}

static void put_ascii(struct sink *sink, const char *text)
{
    for (; *text != '\0'; text++) {
        put_character(sink, (unsigned char)*text);
    }
}

/* Moves the next character, or a whole run of ASCII, which nearly all names are. */
static void move_characters(struct sink *sink, struct span *text)
{
    size_t room = sink->full ? 0 : sink->capacity - sink->length - 1;
    size_t limit = text->length < room ? text->length : room;
    size_t run = 0;
    while (run < limit && (signed char)text->start[run] > 0) {
        run++;
    }
    if (run == 0) {
        put_character(sink, take_character(text));
        return;
    }
    memcpy(sink->out + sink->length, text->start, run);
    sink->length += run;
    skip(text, run);
}

static size_t finish(struct sink *sink)
{
    sink->out[sink->length] = '\0';
    return sink->length;
}

size_t java_text_to_utf8(char *out, size_t capacity, const char *text, size_t length)
{
    struct sink sink = {.out = out, .capacity = capacity};
    struct span rest = {text, length};
    while (rest.length > 0 && !sink.full) {
        move_characters(&sink, &rest);
    }
    return finish(&sink);
}

/*
 * A hidden or VM-anonymous class ends in its address, its hash, or both, each after '/', '.' or '+'
 * by JDK and source. No part of an ordinary name starts with a digit.
 */
static void drop_hidden_suffix(struct span *name)
{
    size_t start = name->length;
    for (; start > 1; start--) {
        unsigned char last = (unsigned char)name->start[start - 1];
        if (isxdigit(last) || last == 'x') {
            continue;
        }
        bool separated = last == '/' || last == '.' || last == '+';
        if (!separated || start == name->length || !is_digit(name->start[start])) {
            return;
        }
        name->length = start - 1;
    }
}

/* Leaves the element type's name, and returns the number of dimensions. */
static size_t unwrap(struct span *name)
{
    static const char codes[] = "ZBCSIJFD";
    static const char *const primitives[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    size_t dimensions = 0;
    /* In brackets on both sides is a placeholder, such as "[unknown]". */
    bool placeholder = name->length > 0 && name->start[name->length - 1] == ']';
    for (; !placeholder && name->length > 1 && name->start[0] == '['; skip(name, 1)) {
        dimensions++;
    }
    const char *code = dimensions > 0 && name->length == 1
                           ? memchr(codes, name->start[0], COUNT(primitives))
                           : NULL;
    if (code != NULL) {
        *name = (struct span){primitives[code - codes], strlen(primitives[code - codes])};
    } else if (name->length > 2 && name->start[0] == 'L' && name->start[name->length - 1] == ';') {
        *name = (struct span){name->start + 1, name->length - 2};
    }
    while (name->length > 2 && memcmp(name->start + name->length - 2, "[]", 2) == 0) {
        name->length -= 2;
        dimensions++;
    }
    return dimensions;
}

/* If what was written ends in a marker and a varying part comes next, leaves that part out. */
static void drop_run_specific(struct sink *sink, struct span *rest)
{
    for (size_t i = 0; i < COUNT(run_specifics); i++) {
        const struct run_specific *rule = &run_specifics[i];
        size_t size = strlen(rule->marker);
        if (sink->length < size ||
            memcmp(sink->out + sink->length - size, rule->marker, size) != 0) {
            continue;
        }
        size_t count = 0;
        while (count < rest->length && rule->varies((unsigned char)rest->start[count])) {
            count++;
        }
        if (count > 0 && (count == rest->length || strchr("$./", rest->start[count]) != NULL)) {
            sink->length -= rule->dropped;
            skip(rest, count);
            return;
        }
    }
}

size_t java_class_name(char *out, size_t capacity, const char *name, size_t length)
{
    struct sink sink = {.out = out, .capacity = capacity};
    struct span rest = {name, length};
    size_t dimensions = unwrap(&rest);
    drop_hidden_suffix(&rest);
    while (rest.length > 0 && !sink.full) {
        uint32_t character = take_character(&rest);
        put_character(&sink, character == '/' ? '.' : character);
        if (rest.length > 0 && (character == '$' || is_digit(rest.start[0]))) {
            drop_run_specific(&sink, &rest);
        }
    }
    for (; dimensions > 0; dimensions--) {
        put_ascii(&sink, "[]");
    }
    return finish(&sink);
}
