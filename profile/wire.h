/* Protobuf's fields, one at a time. protobuf-c decodes only whole messages, so this finds where a
 * batch ends, and decodes Samples, which are nearly all of a file, without allocating. */
#ifndef PROFILE_WIRE_H
#define PROFILE_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
};

enum wire_status {
    WIRE_OK,
    WIRE_INCOMPLETE, /* the bytes end inside the field */
    WIRE_INVALID,
};

/* The bytes that are still to be read. */
struct wire {
    const uint8_t *next;
    const uint8_t *end;
};

struct wire_field {
    uint64_t number;
    enum wire_type type;
    uint64_t value;      /* of a varint; else the content's length */
    struct wire content; /* of any type, as it is written */
};

static inline enum wire_status wire_varint(struct wire *wire, uint64_t *value)
{
    if (wire->next < wire->end && *wire->next < 0x80) {
        *value = *wire->next++;
        return WIRE_OK;
    }
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        if (wire->next == wire->end) {
            return WIRE_INCOMPLETE;
        }
        uint8_t byte = *wire->next++;
        result |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *value = result;
            return WIRE_OK;
        }
    }
    return WIRE_INVALID;
}

/* Reads the next field. Unless that succeeds, `wire` is left anywhere inside it. */
static inline enum wire_status wire_field(struct wire *wire, struct wire_field *field)
{
    uint64_t tag = 0;
    enum wire_status status = wire_varint(wire, &tag);
    *field = (struct wire_field){tag >> 3, (enum wire_type)(tag & 7), 0, {wire->next, wire->next}};
    if (status != WIRE_OK || field->number == 0) {
        return status != WIRE_OK ? status : WIRE_INVALID;
    }
    if (field->type == WIRE_VARINT || field->type == WIRE_BYTES) {
        status = wire_varint(wire, &field->value);
    } else if (field->type == WIRE_FIXED64 || field->type == WIRE_FIXED32) {
        field->value = field->type == WIRE_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
    } else {
        return WIRE_INVALID;
    }
    if (status == WIRE_OK && field->type != WIRE_VARINT) {
        if (field->value > (size_t)(wire->end - wire->next)) {
            return WIRE_INCOMPLETE;
        }
        field->content.next = wire->next;
        wire->next += field->value;
    }
    field->content.end = wire->next;
    return status;
}

static inline int64_t wire_unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1) ^ -(int64_t)(value & 1);
}

#endif
