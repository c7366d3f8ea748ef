#include "jfr/declare.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "jfr/cursor.h"

#define FIRST_BUILT_IN_ID 4
#define FIRST_TYPE_ID 100

struct declaration {
    const struct jfr_type_spec *types;
    size_t type_count;
    struct buffer strings;
    struct buffer tree;
    size_t string_count;
};

static const struct jfr_field_spec NO_FIELDS[] = {{0}};
static const struct jfr_field_spec TEXT[] = {{.name = "value", .type = "java.lang.String"}, {0}};
static const struct jfr_field_spec TEXTS[] = {
    {.name = "value", .type = "java.lang.String", .shape = JFR_ARRAY}, {0}};

/* Those that start with "jdk.jfr." are annotations. */
static const struct jfr_type_spec BUILT_INS[] = {
    {"boolean", .fields = NO_FIELDS},
    {"char", .fields = NO_FIELDS},
    {"float", .fields = NO_FIELDS},
    {"double", .fields = NO_FIELDS},
    {"byte", .fields = NO_FIELDS},
    {"short", .fields = NO_FIELDS},
    {"int", .fields = NO_FIELDS},
    {"long", .fields = NO_FIELDS},
    {"java.lang.String", .fields = NO_FIELDS},
    {"jdk.jfr.ContentType", .fields = NO_FIELDS},
    {"jdk.jfr.Label", .fields = TEXT},
    {"jdk.jfr.Category", .fields = TEXTS},
    {"jdk.jfr.Timestamp", .fields = TEXT},
    {"jdk.jfr.Timespan", .fields = TEXT},
    {"jdk.jfr.DataAmount", .fields = TEXT},
    {"jdk.jfr.Percentage", .fields = NO_FIELDS},
};

static const struct {
    const char *annotation;
    const char *value;
} UNITS[] = {
    [JFR_TIME_TICKS] = {"jdk.jfr.Timestamp", "TICKS"},
    [JFR_TIME_EPOCH_MS] = {"jdk.jfr.Timestamp", "MILLISECONDS_SINCE_EPOCH"},
    [JFR_SPAN_TICKS] = {"jdk.jfr.Timespan", "TICKS"},
    [JFR_SPAN_MS] = {"jdk.jfr.Timespan", "MILLISECONDS"},
    [JFR_BYTES] = {"jdk.jfr.DataAmount", "BYTES"},
    [JFR_SHARE] = {"jdk.jfr.Percentage", NULL},
};

uint64_t jfr_writer_type_id(size_t type)
{
    return FIRST_TYPE_ID + type;
}

struct id_text {
    char digits[sizeof("18446744073709551615")];
};

static struct id_text id_of(const struct declaration *declaration, const char *name)
{
    struct id_text text;
    size_t id = 0;

    for (size_t i = 0; i < COUNT_OF(BUILT_INS); i++) {
        id = strcmp(BUILT_INS[i].name, name) == 0 ? FIRST_BUILT_IN_ID + i : id;
    }
    for (size_t i = 0; i < declaration->type_count; i++) {
        id = strcmp(declaration->types[i].name, name) == 0 ? jfr_writer_type_id(i) : id;
    }
    snprintf(text.digits, sizeof(text.digits), "%zu", id);
    return text;
}

/* Returns the text's index, or the number of strings. There are a few hundred at most. */
static size_t find_string(const struct declaration *declaration, const char *text)
{
    const struct buffer *strings = &declaration->strings;
    size_t index = 0;

    if (strings->bytes.count == 0) {
        return index;
    }
    struct jfr_cursor cursor = {strings->bytes.items, strings->bytes.items + strings->bytes.count,
                                false};
    for (; index < declaration->string_count; index++) {
        jfr_cursor_byte(&cursor); /* the tag */
        size_t length = jfr_cursor_count(&cursor);
        if (length == strlen(text) && memcmp(cursor.next, text, length) == 0) {
            break;
        }
        cursor.next += length;
    }
    return index;
}

static void put_string(struct declaration *declaration, const char *text)
{
    size_t index = find_string(declaration, text);

    if (index == declaration->string_count) {
        jfr_buffer_string(&declaration->strings, text);
        declaration->string_count++;
    }
    jfr_buffer_integer(&declaration->tree, index);
}

/* `attributes` has keys and values in turn, up to a NULL key. One with a NULL value is left out. */
static void put_element(struct declaration *declaration, const char *tag, size_t child_count,
                        const char *const *attributes)
{
    size_t count = 0;

    for (const char *const *pair = attributes; pair[0]; pair += 2) {
        count += pair[1] != NULL;
    }
    put_string(declaration, tag);
    jfr_buffer_integer(&declaration->tree, count);
    for (const char *const *pair = attributes; pair[0]; pair += 2) {
        if (pair[1]) {
            put_string(declaration, pair[0]);
            put_string(declaration, pair[1]);
        }
    }
    jfr_buffer_integer(&declaration->tree, child_count);
}

#define ATTRIBUTES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void put_annotation(struct declaration *declaration, const char *type, const char *key,
                           const char *value)
{
    struct id_text id = id_of(declaration, type);

    put_element(declaration, "annotation", 0, ATTRIBUTES("class", id.digits, key, value));
}

static void put_field(struct declaration *declaration, const struct jfr_field_spec *field)
{
    struct id_text id = id_of(declaration, field->type);
    size_t annotation_count = (field->label != NULL) + (field->unit != JFR_NO_UNIT);

    put_element(declaration, "field", annotation_count,
                ATTRIBUTES("name", field->name, "class", id.digits, "constantPool",
                           field->shape == JFR_POOLED ? "true" : NULL, "dimension",
                           field->shape == JFR_ARRAY ? "1" : NULL));
    if (field->label) {
        put_annotation(declaration, "jdk.jfr.Label", "value", field->label);
    }
    if (field->unit != JFR_NO_UNIT) {
        put_annotation(declaration, UNITS[field->unit].annotation, "value",
                       UNITS[field->unit].value);
    }
}

/* The JDK shows a field's unit only if the unit's annotation is marked as a content type. */
static bool is_unit(const char *type_name)
{
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (UNITS[i].annotation && strcmp(UNITS[i].annotation, type_name) == 0) {
            return true;
        }
    }
    return false;
}

static void put_type(struct declaration *declaration, const struct jfr_type_spec *type)
{
    bool is_annotation = strncmp(type->name, "jdk.jfr.", strlen("jdk.jfr.")) == 0;
    const char *event_super_type = type->category ? "jdk.jfr.Event" : NULL;
    struct id_text id = id_of(declaration, type->name);
    size_t field_count = 0;

    while (type->fields[field_count].name) {
        field_count++;
    }
    put_element(declaration, "class",
                field_count + (type->label != NULL) + (type->category != NULL) +
                    is_unit(type->name),
                ATTRIBUTES("name", type->name, "id", id.digits, "superType",
                           is_annotation ? "java.lang.annotation.Annotation" : event_super_type,
                           "simpleType", type->is_simple ? "true" : NULL));
    if (is_unit(type->name)) {
        put_annotation(declaration, "jdk.jfr.ContentType", "value", NULL);
    }
    if (type->label) {
        put_annotation(declaration, "jdk.jfr.Label", "value", type->label);
    }
    if (type->category) {
        put_annotation(declaration, "jdk.jfr.Category", "value-0", type->category);
    }
    for (size_t i = 0; i < field_count; i++) {
        put_field(declaration, &type->fields[i]);
    }
}

void jfr_declare(struct buffer *out, const struct jfr_type_spec *types, size_t type_count,
                 uint64_t metadata_id)
{
    struct declaration declaration = {.types = types, .type_count = type_count};
    struct buffer body = {0};

    put_element(&declaration, "root", 2, ATTRIBUTES(NULL));
    put_element(&declaration, "metadata", COUNT_OF(BUILT_INS) + type_count, ATTRIBUTES(NULL));
    for (size_t i = 0; i < COUNT_OF(BUILT_INS); i++) {
        put_type(&declaration, &BUILT_INS[i]);
    }
    for (size_t i = 0; i < type_count; i++) {
        put_type(&declaration, &types[i]);
    }
    put_element(&declaration, "region", 0, ATTRIBUTES("locale", "en_US", "gmtOffset", "0"));

    const uint64_t start[] = {JFR_METADATA_ID, 0, 0, metadata_id, declaration.string_count};
    for (size_t i = 0; i < COUNT_OF(start); i++) {
        jfr_buffer_integer(&body, start[i]);
    }
    buffer_append(&body, &declaration.strings);
    buffer_append(&body, &declaration.tree);
    jfr_buffer_record(out, &body);
    buffer_release(&declaration.strings);
    buffer_release(&declaration.tree);
    buffer_release(&body);
}
