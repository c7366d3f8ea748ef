#include "profile/sample_decoder.h"

#include <stdlib.h>

enum sample_field {
    FIELD_LOCATION_ID = 1,
    FIELD_VALUE = 2,
    FIELD_LABEL = 3,
    FIELD_KIND = 100,
    FIELD_THREAD_ID = 101,
    FIELD_EVENT_TIME = 102,
    FIELD_EVENT_AMOUNT = 103,
    FIELD_EVENT_COUNT = 104,
    FIELD_EVENT_REQUEST = 105,
};

enum label_field {
    FIELD_LABEL_KEY = 1,
    FIELD_LABEL_TEXT = 2,
    FIELD_LABEL_NUMBER = 3,
    FIELD_LABEL_UNIT = 4,
};

/* A lone varint's content is a packed list of one. */
static enum batch_status add_numbers(number_list *list, struct wire packed)
{
    if (!ARRAY_RESERVE(list, list->count + (size_t)(packed.end - packed.next))) {
        return BATCH_NO_MEMORY;
    }
    uint64_t *items = list->items;
    size_t count = list->count;
    /* Ids of one and two bytes alternate at random, so these are told apart without a branch. */
    while (packed.end - packed.next >= 2 && (packed.next[0] & packed.next[1]) < 0x80) {
        uint64_t is_long = packed.next[0] >> 7;
        items[count++] = (packed.next[0] & 0x7fU) | (((uint64_t)packed.next[1] << 7) & -is_long);
        packed.next += 1 + is_long;
    }
    while (packed.next < packed.end) {
        if (wire_varint(&packed, &items[count++]) != WIRE_OK) {
            return BATCH_INVALID;
        }
    }
    list->count = count;
    return BATCH_READ;
}

static enum batch_status add_label(struct decoded_sample *sample, struct wire encoded)
{
    Pprof__Label label = PPROF__LABEL__INIT;
    for (struct wire_field field; encoded.next < encoded.end;) {
        if (wire_field(&encoded, &field) != WIRE_OK) {
            return BATCH_INVALID;
        }
        int64_t value = (int64_t)field.value;
        label.key = field.number == FIELD_LABEL_KEY ? value : label.key;
        label.str = field.number == FIELD_LABEL_TEXT ? value : label.str;
        label.num = field.number == FIELD_LABEL_NUMBER ? value : label.num;
        label.num_unit = field.number == FIELD_LABEL_UNIT ? value : label.num_unit;
    }
    return ARRAY_APPEND(&sample->labels, label) ? BATCH_READ : BATCH_NO_MEMORY;
}

static enum batch_status add_field(struct decoded_sample *sample, const struct wire_field *field)
{
    switch (field->number) {
    case FIELD_LOCATION_ID:
        return add_numbers(&sample->location_ids, field->content);
    case FIELD_VALUE:
        return add_numbers(&sample->values, field->content);
    case FIELD_LABEL:
        return add_label(sample, field->content);
    case FIELD_THREAD_ID:
        sample->thread_id = field->value;
        return BATCH_READ;
    case FIELD_EVENT_TIME:
        return add_numbers(&sample->event_times_ms, field->content);
    case FIELD_EVENT_AMOUNT:
        return add_numbers(&sample->event_amounts, field->content);
    case FIELD_EVENT_COUNT:
        return add_numbers(&sample->event_counts, field->content);
    case FIELD_EVENT_REQUEST:
        return add_numbers(&sample->event_requests, field->content);
    default:
        return BATCH_READ;
    }
}

uint64_t sample_kind(struct wire encoded)
{
    struct wire_field field;
    while (wire_field(&encoded, &field) == WIRE_OK) {
        if (field.number == FIELD_KIND) {
            return field.value;
        }
    }
    return 0;
}

static void cover(struct wire *fields, const uint8_t *start, const uint8_t *end)
{
    *fields = (struct wire){fields->next < fields->end ? fields->next : start, end};
}

static inline enum batch_status decode(struct decoded_sample *sample, struct wire encoded,
                                       struct wire *stack, struct wire *labels)
{
    if ((size_t)(encoded.end - encoded.next) > SAMPLE_SIZE_LIMIT) {
        return BATCH_TOO_LARGE;
    }
    sample->thread_id = 0;
    sample->location_ids.count = sample->values.count = 0;
    sample->labels.count = sample->event_requests.count = 0;
    sample->event_times_ms.count = sample->event_amounts.count = sample->event_counts.count = 0;
    enum batch_status status = BATCH_READ;
    while (status == BATCH_READ && encoded.next < encoded.end) {
        const uint8_t *start = encoded.next;
        struct wire_field field;
        if (wire_field(&encoded, &field) != WIRE_OK) {
            status = BATCH_INVALID;
        } else if (stack && field.number == FIELD_LOCATION_ID) {
            cover(stack, start, encoded.next);
        } else if (labels && field.number == FIELD_LABEL) {
            cover(labels, start, encoded.next);
        } else {
            status = add_field(sample, &field);
        }
    }
    return status;
}

enum batch_status sample_decode(struct decoded_sample *sample, struct wire encoded)
{
    return decode(sample, encoded, NULL, NULL);
}

enum batch_status sample_decode_events(struct decoded_sample *sample, struct wire encoded,
                                       struct wire *stack, struct wire *labels)
{
    *stack = *labels = (struct wire){encoded.next, encoded.next};
    return decode(sample, encoded, stack, labels);
}

void sample_release(struct decoded_sample *sample)
{
    free(sample->location_ids.items);
    free(sample->values.items);
    free(sample->labels.items);
    free(sample->event_requests.items);
    free(sample->event_times_ms.items);
    free(sample->event_amounts.items);
    free(sample->event_counts.items);
}
