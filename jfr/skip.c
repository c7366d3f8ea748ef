#include "jfr/skip.h"

static void skip_value(struct jfr_cursor *cursor, const struct jfr_type *type, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): JFR_MAX_NESTING bounds it */
static void skip_field(struct jfr_cursor *cursor, const struct jfr_field *field, int depth)
{
    if (field->is_integer) {
        jfr_cursor_integer(cursor);
        return;
    }
    size_t count = field->is_array ? jfr_cursor_count(cursor) : 1;
    if (field->is_pooled) {
        jfr_cursor_skip_integers(cursor, count);
    } else if (field->type->has_only_integers) {
        jfr_cursor_skip_integers(cursor, count * field->type->field_count);
    } else {
        for (; count > 0 && !cursor->failed; count--) {
            skip_value(cursor, field->type, depth + 1);
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): JFR_MAX_NESTING bounds it */
static void skip_value(struct jfr_cursor *cursor, const struct jfr_type *type, int depth)
{
    switch (type->kind) {
    case JFR_KIND_BYTE:
        jfr_cursor_byte(cursor);
        break;
    case JFR_KIND_SHORT:
    case JFR_KIND_INT:
    case JFR_KIND_LONG:
        jfr_cursor_integer(cursor);
        break;
    case JFR_KIND_FLOAT:
        jfr_cursor_big_endian(cursor, sizeof(float));
        break;
    case JFR_KIND_DOUBLE:
        jfr_cursor_big_endian(cursor, sizeof(double));
        break;
    case JFR_KIND_STRING:
        jfr_cursor_skip_string(cursor);
        break;
    case JFR_KIND_STRUCT:
        /* Nested structs without fields would take time and no bytes. */
        if (depth == JFR_MAX_NESTING || (depth > 0 && type->field_count == 0)) {
            jfr_cursor_fail(cursor);
        }
        for (size_t i = 0; i < type->field_count && !cursor->failed; i++) {
            skip_field(cursor, &type->fields[i], depth);
        }
        break;
    }
}

void jfr_skip_value(struct jfr_cursor *cursor, const struct jfr_type *type)
{
    skip_value(cursor, type, 0);
}

void jfr_skip_field(struct jfr_cursor *cursor, const struct jfr_field *field)
{
    skip_field(cursor, field, 0);
}
