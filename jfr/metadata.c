/*
 * A metadata record is a table of strings and a tree of elements, each with a name, attributes and
 * children. A first walk of the tree lists the types, and a second gives them their fields, which
 * may refer to types that come later.
 */
#include "jfr/metadata.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define DECIMAL 10

/* The depths of root > metadata > class > field > annotation. */
enum depth {
    CLASS_DEPTH = 2,
    FIELD_DEPTH,
    ANNOTATION_DEPTH,
};

/* An attribute that is absent is empty. */
struct element {
    const char *tag;
    const char *name;
    const char *id;
    const char *class_id;
    const char *constant_pool;
    const char *dimension;
    const char *value;
};

struct parser {
    struct jfr_metadata *metadata;
    struct jfr_cursor cursor;
    const char **strings;
    size_t string_count;
    size_t field_count;
    struct jfr_type *type;   /* the class element that the walk is in */
    struct jfr_field *field; /* the field element that the walk is in */
};

typedef enum jfr_status visitor(struct parser *parser, const struct element *element, int depth);

static const char *modern_name(char *name)
{
    static const char *const old_prefixes[] = {"com.oracle.jdk.", "com.oracle.jfr."};
    static const char prefix[] = {'j', 'd', 'k', '.'};

    for (size_t i = 0; i < COUNT_OF(old_prefixes); i++) {
        size_t length = strlen(old_prefixes[i]);
        if (strncmp(name, old_prefixes[i], length) == 0) {
            return memcpy(name + length - sizeof(prefix), prefix, sizeof(prefix));
        }
    }
    return name;
}

static enum jfr_status read_strings(struct parser *parser)
{
    struct jfr_cursor *cursor = &parser->cursor;

    parser->string_count = jfr_cursor_count(cursor);
    parser->strings = malloc((parser->string_count + 1) * sizeof(*parser->strings));
    /* In UTF-8 each stored byte takes at most two, and each string's tag byte leaves room for its
     * NUL. */
    parser->metadata->names = malloc(2 * jfr_cursor_left(cursor) + JFR_MAX_NAME_LENGTH + 1);
    if (!parser->strings || !parser->metadata->names) {
        return JFR_NO_MEMORY;
    }
    char *next = parser->metadata->names;
    for (size_t i = 0; i < parser->string_count && !cursor->failed; i++) {
        size_t length = jfr_cursor_peek_string(*cursor, next, JFR_MAX_NAME_LENGTH + 1);
        jfr_cursor_skip_string(cursor);
        parser->strings[i] = modern_name(next);
        next += length + 1;
    }
    return cursor->failed ? JFR_BAD_METADATA : JFR_OK;
}

static const char *read_string_index(struct parser *parser)
{
    uint64_t index = jfr_cursor_integer(&parser->cursor);

    if (index >= parser->string_count) {
        jfr_cursor_fail(&parser->cursor);
        return "";
    }
    return parser->strings[index];
}

static struct element read_element(struct parser *parser)
{
    struct element element = {read_string_index(parser), "", "", "", "", "", ""};

    for (size_t left = jfr_cursor_count(&parser->cursor); left > 0; left--) {
        const char *key = read_string_index(parser);
        const char *value = read_string_index(parser);
        if (strcmp(key, "class") == 0) {
            element.class_id = value;
        } else if (strcmp(key, "value") == 0) {
            element.value = value;
        } else if (strcmp(key, "name") == 0) {
            element.name = value;
        } else if (strcmp(key, "id") == 0) {
            element.id = value;
        } else if (strcmp(key, "constantPool") == 0) {
            element.constant_pool = value;
        } else if (strcmp(key, "dimension") == 0) {
            element.dimension = value;
        }
    }
    return element;
}

static enum jfr_status walk(struct parser *parser, struct jfr_cursor root, visitor *visit)
{
    size_t elements_left[JFR_MAX_NESTING + 1] = {1};

    parser->cursor = root;
    parser->type = NULL;
    parser->field = NULL;
    parser->field_count = 0;
    for (int depth = 0; depth >= 0;) {
        if (elements_left[depth] == 0) {
            depth--;
            continue;
        }
        if (depth == JFR_MAX_NESTING) {
            return JFR_PAST_LIMIT;
        }
        struct element element = read_element(parser);
        elements_left[depth]--;
        elements_left[depth + 1] = jfr_cursor_count(&parser->cursor);
        enum jfr_status status =
            parser->cursor.failed ? JFR_BAD_METADATA : visit(parser, &element, depth);
        if (status != JFR_OK) {
            return status;
        }
        depth++;
    }
    return JFR_OK;
}

static enum jfr_status list_type(struct parser *parser, const struct element *element, int depth)
{
    struct jfr_metadata *metadata = parser->metadata;

    parser->field_count += depth == FIELD_DEPTH;
    if (depth != CLASS_DEPTH || strcmp(element->tag, "class") != 0) {
        return JFR_OK;
    }
    if (metadata->type_count == JFR_MAX_TYPES) {
        return JFR_PAST_LIMIT;
    }
    if (key_index_add(&metadata->type_ids, strtoull(element->id, NULL, DECIMAL)) == NO_POSITION) {
        return JFR_NO_MEMORY;
    }
    metadata->type_count = metadata->type_ids.count;
    return JFR_OK;
}

static enum jfr_kind kind_of(const char *type_name)
{
    static const struct {
        const char *name;
        enum jfr_kind kind;
    } primitives[] = {
        {"boolean", JFR_KIND_BYTE},
        {"byte", JFR_KIND_BYTE},
        {"short", JFR_KIND_SHORT},
        {"char", JFR_KIND_INT},
        {"int", JFR_KIND_INT},
        {"long", JFR_KIND_LONG},
        {"float", JFR_KIND_FLOAT},
        {"double", JFR_KIND_DOUBLE},
        {"java.lang.String", JFR_KIND_STRING},
    };

    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (strcmp(type_name, primitives[i].name) == 0) {
            return primitives[i].kind;
        }
    }
    return JFR_KIND_STRUCT;
}

/* Of a type that is declared twice, the last declaration holds. */
static void start_type(struct parser *parser, const struct element *element)
{
    uint64_t id = strtoull(element->id, NULL, DECIMAL);
    uint32_t position = key_index_find(&parser->metadata->type_ids, id);

    parser->type = &parser->metadata->types[position];
    *parser->type = (struct jfr_type){
        .id = id,
        .position = position,
        .name = element->name,
        .kind = kind_of(element->name),
        .fields = parser->metadata->fields + parser->field_count,
    };
}

static enum jfr_status add_field(struct parser *parser, const struct element *element)
{
    if (parser->type->field_count++ == JFR_MAX_FIELDS) {
        return JFR_PAST_LIMIT;
    }
    parser->field = &parser->metadata->fields[parser->field_count++];
    *parser->field = (struct jfr_field){
        .name = element->name,
        .type =
            jfr_metadata_type_of_id(parser->metadata, strtoull(element->class_id, NULL, DECIMAL)),
        .is_pooled = strcmp(element->constant_pool, "true") == 0,
        .is_array = strtoull(element->dimension, NULL, DECIMAL) > 0,
    };
    return parser->field->type ? JFR_OK : JFR_BAD_METADATA;
}

/* Only the Timespan and Timestamp annotations have these values. */
static void note_unit(struct jfr_field *field, const char *annotation_value)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {
        {"NANOSECONDS", 1},         {"MICROSECONDS", 1000},
        {"MILLISECONDS", 1000000},  {"MILLISECONDS_SINCE_EPOCH", 1000000},
        {"SECONDS", NS_PER_SECOND},
    };

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcmp(annotation_value, units[i].name) == 0) {
            field->ns_per_unit = units[i].ns;
        }
    }
}

static enum jfr_status fill_type(struct parser *parser, const struct element *element, int depth)
{
    if (depth <= FIELD_DEPTH) {
        parser->field = NULL;
    }
    if (depth <= CLASS_DEPTH) {
        parser->type = NULL;
    }
    if (depth == CLASS_DEPTH && strcmp(element->tag, "class") == 0) {
        start_type(parser, element);
    } else if (depth == FIELD_DEPTH && parser->type && strcmp(element->tag, "field") == 0) {
        return add_field(parser, element);
    } else if (depth == ANNOTATION_DEPTH && parser->field) {
        note_unit(parser->field, element->value);
    }
    return JFR_OK;
}

static void mark_integers(struct jfr_metadata *metadata, size_t field_count)
{
    for (size_t i = 0; i < field_count; i++) {
        struct jfr_field *field = &metadata->fields[i];
        enum jfr_kind kind = field->type ? field->type->kind : JFR_KIND_STRUCT;
        field->is_integer = !field->is_array && (field->is_pooled || kind == JFR_KIND_SHORT ||
                                                 kind == JFR_KIND_INT || kind == JFR_KIND_LONG);
    }
    for (size_t i = 0; i < metadata->type_count; i++) {
        struct jfr_type *type = &metadata->types[i];
        type->has_only_integers = type->kind == JFR_KIND_STRUCT && type->field_count > 0;
        for (size_t j = 0; j < type->field_count; j++) {
            type->has_only_integers &= type->fields[j].is_integer;
        }
    }
}

static enum jfr_status read_types(struct parser *parser)
{
    struct jfr_metadata *metadata = parser->metadata;
    struct jfr_cursor root = parser->cursor;
    enum jfr_status status = walk(parser, root, list_type);

    if (status != JFR_OK) {
        return status;
    }
    metadata->types = calloc(metadata->type_count + 1, sizeof(*metadata->types));
    metadata->fields = calloc(parser->field_count + 1, sizeof(*metadata->fields));
    if (!metadata->types || !metadata->fields) {
        return JFR_NO_MEMORY;
    }
    status = walk(parser, root, fill_type);
    if (status == JFR_OK) {
        mark_integers(metadata, parser->field_count);
    }
    return status;
}

enum jfr_status jfr_metadata_read(struct jfr_metadata *metadata, struct jfr_cursor body)
{
    const size_t leading_integers = 3; /* start time, duration, id */
    struct parser parser = {.metadata = metadata, .cursor = body};

    *metadata = (struct jfr_metadata){0};
    jfr_cursor_skip_integers(&parser.cursor, leading_integers);
    enum jfr_status status = read_strings(&parser);
    if (status == JFR_OK) {
        status = read_types(&parser);
    }
    free(parser.strings);
    if (status != JFR_OK) {
        jfr_metadata_release(metadata);
    }
    return status;
}

void jfr_metadata_release(struct jfr_metadata *metadata)
{
    key_index_release(&metadata->type_ids);
    free(metadata->types);
    free(metadata->fields);
    free(metadata->names);
    *metadata = (struct jfr_metadata){0};
}

const struct jfr_type *jfr_metadata_type(const struct jfr_metadata *metadata, const char *name)
{
    for (size_t i = 0; i < metadata->type_count; i++) {
        if (strcmp(metadata->types[i].name, name) == 0) {
            return &metadata->types[i];
        }
    }
    return NULL;
}

const struct jfr_field *jfr_type_field(const struct jfr_type *type, const char *name)
{
    for (size_t i = 0; type && i < type->field_count; i++) {
        if (strcmp(type->fields[i].name, name) == 0) {
            return &type->fields[i];
        }
    }
    return NULL;
}
