#include "profile/batch_reader.h"

#include "profile/format.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIELD_SAMPLE = 2,
    FIELD_LAST_OF_PPROF = 15,
    FIELD_FORMAT_VERSION = 100,
    FIELD_BATCH_END = 127,
    READ_SIZE = 256 * 1024,
    FIELDS_TO_RECOGNIZE = 8,
};

static bool is_profile_field(const struct wire_field *field)
{
    const ProtobufCFieldDescriptor *known =
        protobuf_c_message_descriptor_get_field(&pprof__profile__descriptor, field->number);
    if (!known || field->number > FIELD_BATCH_END) {
        return field->number == FIELD_LAST_OF_PPROF;
    }
    bool has_length =
        known->type == PROTOBUF_C_TYPE_MESSAGE || known->type == PROTOBUF_C_TYPE_BYTES;
    return field->type == WIRE_BYTES ? has_length || known->label == PROTOBUF_C_LABEL_REPEATED
                                     : field->type == WIRE_VARINT && !has_length;
}

/* Text can pass for a few fields by chance, but it lacks the control bytes of small numbers. */
static bool is_binary(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] < '\t') {
            return true;
        }
    }
    return false;
}

bool batch_recognize(const uint8_t *bytes, size_t size)
{
    struct wire wire = {bytes, bytes + size};
    for (int count = 0; count < FIELDS_TO_RECOGNIZE; count++) {
        struct wire_field field;
        enum wire_status status = wire_field(&wire, &field);
        if (status == WIRE_INCOMPLETE) {
            return count > 0 && is_binary(bytes, size);
        }
        if (status == WIRE_INVALID || !is_profile_field(&field)) {
            return false;
        }
        if (field.number == FIELD_FORMAT_VERSION) {
            return true; /* what follows may be of a later version */
        }
    }
    return is_binary(bytes, (size_t)(wire.next - bytes));
}

static bool read_more(struct batch_reader *reader)
{
    if (reader->start > 0) {
        reader->buffer.count -= reader->start;
        memmove(reader->buffer.items, reader->buffer.items + reader->start, reader->buffer.count);
        reader->start = 0;
    }
    if (!ARRAY_RESERVE(&reader->buffer, reader->buffer.count + READ_SIZE)) {
        return false;
    }
    uint8_t *room = reader->buffer.items + reader->buffer.count;
    size_t count = reader->input(reader->context, room, READ_SIZE);
    reader->buffer.count += count;
    reader->has_ended = count < READ_SIZE;
    return true;
}

/* Reads the field that is `*length` bytes into the batch, and moves `*length` past it. */
static enum batch_status read_field(struct batch_reader *reader, size_t *length,
                                    struct wire_field *field)
{
    for (;;) {
        const uint8_t *start = reader->buffer.items + reader->start;
        struct wire wire = {start + *length, reader->buffer.items + reader->buffer.count};
        bool is_at_end = wire.next == wire.end;
        enum wire_status status = wire_field(&wire, field);
        if (status != WIRE_INCOMPLETE) {
            *length = (size_t)(wire.next - start);
            return status == WIRE_OK ? BATCH_READ : BATCH_INVALID;
        }
        if (reader->has_ended) {
            return is_at_end ? BATCH_NONE_LEFT : BATCH_CUT_OFF;
        }
        if (field->value > BATCH_SIZE_LIMIT || *length + field->value > BATCH_SIZE_LIMIT) {
            return BATCH_TOO_LARGE;
        }
        if (!read_more(reader)) {
            return BATCH_NO_MEMORY;
        }
    }
}

static bool keep_field(struct batch_reader *reader, size_t offset, size_t end)
{
    buffer_add(&reader->other_fields, reader->buffer.items + reader->start + offset, end - offset);
    return !reader->other_fields.failed;
}

/* Finds the batch's length, and copies all but its Samples to `other_fields`. */
static enum batch_status scan(struct batch_reader *reader, size_t *length)
{
    struct wire_field field = {0};
    for (size_t entries = 0; field.number != FIELD_BATCH_END;) {
        size_t offset = *length;
        enum batch_status status = read_field(reader, length, &field);
        if (status == BATCH_NONE_LEFT && *length > 0) {
            return reader->format_version ? BATCH_CUT_OFF : BATCH_READ;
        }
        if (status != BATCH_READ) {
            return status;
        }
        if (field.number == FIELD_FORMAT_VERSION && field.type == WIRE_VARINT) {
            reader->format_version = field.value;
        }
        if (reader->format_version > FORMAT_VERSION) {
            return BATCH_TOO_NEW;
        }
        if (field.number != FIELD_SAMPLE && ++entries > BATCH_ENTRY_LIMIT) {
            return BATCH_TOO_LARGE;
        }
        if (field.number != FIELD_SAMPLE && !keep_field(reader, offset, *length)) {
            return BATCH_NO_MEMORY;
        }
    }
    return BATCH_READ;
}

enum batch_status batch_read(struct batch_reader *reader)
{
    pprof__profile__free_unpacked(reader->profile, NULL);
    reader->profile = NULL;
    reader->other_fields.bytes.count = 0;
    if (reader->buffer.capacity == 0 && !read_more(reader)) {
        return BATCH_NO_MEMORY;
    }
    size_t length = 0;
    enum batch_status status = scan(reader, &length);
    if (status != BATCH_READ) {
        return status;
    }
    const uint8_t *start = reader->buffer.items + reader->start;
    reader->fields = (struct wire){start, start + length};
    reader->start += length;
    errno = 0; /* protobuf-c does not say why it failed */
    reader->profile = pprof__profile__unpack(NULL, reader->other_fields.bytes.count,
                                             reader->other_fields.bytes.items);
    if (!reader->profile) {
        return errno == ENOMEM ? BATCH_NO_MEMORY : BATCH_INVALID;
    }
    return BATCH_READ;
}

bool batch_next_sample(struct batch_reader *reader, struct wire *sample)
{
    struct wire_field field;
    while (wire_field(&reader->fields, &field) == WIRE_OK) {
        if (field.number == FIELD_SAMPLE) {
            *sample = field.content;
            return true;
        }
    }
    return false;
}

void batch_reader_release(struct batch_reader *reader)
{
    pprof__profile__free_unpacked(reader->profile, NULL);
    free(reader->buffer.items);
    buffer_release(&reader->other_fields);
}
