#include "jfr/value.h"

#include <string.h>

#include "jfr/skip.h"

static struct jfr_value pooled(const struct jfr_chunk *chunk, const struct jfr_type *type,
                               uint64_t key)
{
    struct jfr_value value = {.chunk = chunk};

    value.constant = type ? jfr_pool_find(&chunk->pools[type->position], key) : NULL;
    if (value.constant) {
        value.type = type;
        value.bytes.next = value.constant->bytes;
        value.bytes.end = value.constant->bytes + value.constant->size;
    }
    return value;
}

struct jfr_value jfr_value_of_key(const struct jfr_chunk *chunk, const struct jfr_field *field,
                                  uint64_t key)
{
    struct jfr_value value = pooled(chunk, field && field->is_pooled ? field->type : NULL, key);

    value.field = field;
    return value;
}

/* Returns the field's bytes as they are stored, whether they are a key, an array or a value. */
static struct jfr_value stored(struct jfr_value value, const struct jfr_field *field)
{
    struct jfr_value member = {.chunk = value.chunk};

    if (!field || value.type->kind != JFR_KIND_STRUCT) {
        return member;
    }
    for (const struct jfr_field *before = value.type->fields; before < field; before++) {
        jfr_skip_field(&value.bytes, before);
    }
    if (jfr_cursor_left(&value.bytes) > 0) {
        member.type = field->type;
        member.field = field;
        member.bytes = value.bytes;
    }
    return member;
}

static struct jfr_value member_of_field(struct jfr_value value, const struct jfr_field *field)
{
    struct jfr_value member = stored(value, field && !field->is_array ? field : NULL);

    if (member.type && member.field->is_pooled) {
        return jfr_value_of_key(value.chunk, field, jfr_cursor_integer(&member.bytes));
    }
    return member;
}

struct jfr_value jfr_value_member(struct jfr_value value, const char *name)
{
    return member_of_field(value, jfr_type_field(value.type, name));
}

struct jfr_value jfr_value_array(struct jfr_value value, const char *name, size_t *count)
{
    const struct jfr_field *field = jfr_type_field(value.type, name);
    bool has_structs =
        field && field->is_array && !field->is_pooled && field->type->kind == JFR_KIND_STRUCT;
    struct jfr_value first = stored(value, has_structs ? field : NULL);

    *count = first.type ? jfr_cursor_count(&first.bytes) : 0;
    return first;
}

static bool read_integer(struct jfr_value value, int64_t *integer)
{
    switch (value.type ? value.type->kind : JFR_KIND_STRUCT) {
    case JFR_KIND_BYTE:
        *integer = jfr_cursor_byte(&value.bytes);
        break;
    case JFR_KIND_SHORT:
        *integer = (int16_t)jfr_cursor_integer(&value.bytes);
        break;
    case JFR_KIND_INT:
        *integer = (int32_t)jfr_cursor_integer(&value.bytes);
        break;
    case JFR_KIND_LONG:
        *integer = (int64_t)jfr_cursor_integer(&value.bytes);
        break;
    default:
        return false;
    }
    return !value.bytes.failed;
}

int64_t jfr_value_integer(struct jfr_value value, const char *name, int64_t fallback)
{
    int64_t integer;

    return read_integer(jfr_value_member(value, name), &integer) ? integer : fallback;
}

double jfr_value_real(struct jfr_value value, const char *name, double fallback)
{
    struct jfr_value member = jfr_value_member(value, name);
    int64_t integer;

    if (member.type && member.type->kind == JFR_KIND_FLOAT) {
        uint32_t bits = (uint32_t)jfr_cursor_big_endian(&member.bytes, sizeof(bits));
        float real;
        memcpy(&real, &bits, sizeof(real));
        return member.bytes.failed ? fallback : real;
    }
    if (member.type && member.type->kind == JFR_KIND_DOUBLE) {
        uint64_t bits = jfr_cursor_big_endian(&member.bytes, sizeof(bits));
        double real;
        memcpy(&real, &bits, sizeof(real));
        return member.bytes.failed ? fallback : real;
    }
    return read_integer(member, &integer) ? (double)integer : fallback;
}

int64_t jfr_value_span_ns(struct jfr_value value, const char *name, int64_t fallback)
{
    struct jfr_value member = jfr_value_member(value, name);
    int64_t integer;

    return read_integer(member, &integer) ? jfr_chunk_span_ns(value.chunk, member.field, integer)
                                          : fallback;
}

int64_t jfr_value_time_ns(struct jfr_value value, const char *name, int64_t fallback)
{
    struct jfr_value member = jfr_value_member(value, name);
    int64_t integer;

    return read_integer(member, &integer) ? jfr_chunk_time_ns(value.chunk, member.field, integer)
                                          : fallback;
}

int64_t jfr_value_end_ns(struct jfr_value event)
{
    const struct jfr_field *start = jfr_type_field(event.type, "startTime");
    uint64_t end = (uint64_t)jfr_value_integer(event, "startTime", 0) +
                   (uint64_t)jfr_value_integer(event, "duration", 0);

    return start ? jfr_chunk_time_ns(event.chunk, start, (int64_t)end) : 0;
}

size_t jfr_value_text(struct jfr_value value, char *out, size_t capacity)
{
    for (int depth = 0; value.type && depth < JFR_MAX_NESTING; depth++) {
        struct jfr_cursor string = value.bytes;
        if (value.type->kind != JFR_KIND_STRING) {
            value =
                member_of_field(value, value.type->field_count == 1 ? value.type->fields : NULL);
        } else if (jfr_cursor_byte(&string) == JFR_STRING_POOLED) {
            value = pooled(value.chunk, value.chunk->string_type, jfr_cursor_integer(&string));
        } else {
            return jfr_cursor_peek_string(value.bytes, out, capacity);
        }
    }
    out[0] = '\0';
    return 0;
}
