#include "profile/batch_reader.h"

#include "profile/format.h"
#include "profile/signpost.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIELD_SAMPLE = 2,
    FIELD_DURATION = 10,
    FIELD_LAST_OF_PPROF = 15,
    FIELD_FORMAT_VERSION = 100,
    FIELD_SIGNPOST = 111,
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
    size_t size = reader->read_size ? reader->read_size : READ_SIZE;
    if (!ARRAY_RESERVE(&reader->buffer, reader->buffer.count + size)) {
        return false;
    }
    uint8_t *room = reader->buffer.items + reader->buffer.count;
    size_t count = reader->input(reader->context, room, size);
    reader->buffer.count += count;
    reader->has_ended = count < size;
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

/* Finds the batch's length. `*signpost_end` is counted from the batch's start, which may move. */
static enum batch_status scan(struct batch_reader *reader, size_t *length, size_t *signpost_end)
{
    struct wire_field field = {0};
    for (size_t entries = 0; field.number != FIELD_BATCH_END;) {
        enum batch_status status = read_field(reader, length, &field);
        if (status == BATCH_NONE_LEFT && *length > 0) {
            return reader->format_version ? BATCH_CUT_OFF : BATCH_READ;
        }
        if (status != BATCH_READ) {
            return status;
        }
        if (field.number == FIELD_FORMAT_VERSION && field.type == WIRE_VARINT) {
            reader->format_version = field.value;
            reader->is_first = field.value != 0;
        } else if (field.number == FIELD_DURATION && field.type == WIRE_VARINT) {
            reader->duration_ns = (int64_t)field.value;
        } else if (field.number == FIELD_SIGNPOST && field.type == WIRE_BYTES &&
                   field.value == SIGNPOST_SIZE) {
            *signpost_end = *length;
        }
        if (reader->format_version > FORMAT_VERSION) {
            return BATCH_TOO_NEW;
        }
        if (field.number != FIELD_SAMPLE && ++entries > BATCH_ENTRY_LIMIT) {
            return BATCH_TOO_LARGE;
        }
    }
    return BATCH_READ;
}

enum batch_status batch_find(struct batch_reader *reader)
{
    if (reader->buffer.capacity == 0 && !read_more(reader)) {
        return BATCH_NO_MEMORY;
    }
    size_t length = 0;
    size_t signpost_end = 0;
    reader->is_first = false;
    reader->duration_ns = 0;
    enum batch_status status = scan(reader, &length, &signpost_end);
    if (status == BATCH_READ) {
        const uint8_t *start = reader->buffer.items + reader->start;
        reader->fields = (struct wire){start, start + length};
        reader->signpost = signpost_end > 0 ? (struct wire){start + signpost_end - SIGNPOST_SIZE,
                                                            start + signpost_end}
                                            : (struct wire){0};
        reader->start += length;
    }
    return status;
}

enum batch_status batch_unpack(struct wire fields, struct buffer *scratch, Pprof__Profile **profile)
{
    pprof__profile__free_unpacked(*profile, NULL);
    *profile = NULL;
    scratch->bytes.count = 0;
    for (size_t entries = 0; fields.next < fields.end;) {
        const uint8_t *start = fields.next;
        struct wire_field field;
        if (wire_field(&fields, &field) != WIRE_OK) {
            return BATCH_INVALID;
        }
        if (field.number != FIELD_SAMPLE && ++entries > BATCH_ENTRY_LIMIT) {
            return BATCH_TOO_LARGE;
        }
        if (field.number != FIELD_SAMPLE) {
            buffer_add(scratch, start, (size_t)(fields.next - start));
        }
    }
    if (scratch->failed) {
        return BATCH_NO_MEMORY;
    }
    errno = 0; /* protobuf-c does not say why it failed */
    *profile = pprof__profile__unpack(NULL, scratch->bytes.count, scratch->bytes.items);
    if (!*profile) {
        return errno == ENOMEM ? BATCH_NO_MEMORY : BATCH_INVALID;
    }
    return BATCH_READ;
}

enum batch_status batch_read(struct batch_reader *reader)
{
    enum batch_status status = batch_find(reader);
    return status == BATCH_READ
               ? batch_unpack(reader->fields, &reader->other_fields, &reader->profile)
               : status;
}

bool batch_next_sample(struct wire *fields, struct wire *sample)
{
    struct wire_field field;
    while (wire_field(fields, &field) == WIRE_OK) {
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
