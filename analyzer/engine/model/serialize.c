#include "analyzer/engine/model/serialize.h"

#include "analyzer/engine/model/builder.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

/* One walk over the model either writes it or fills it, so the two cannot drift apart. */
struct transfer {
    struct buffer *out; /* NULL when reading */
    const uint8_t *in;
    size_t remaining;
    bool failed;
};

#define TRANSFER_VALUE(transfer, value) transfer_bytes((transfer), &(value), sizeof(value))
#define TRANSFER_ARRAY(transfer, array)                                                            \
    (transfer_count((transfer), &(array).count),                                                   \
     transfer_items((transfer), &(array).items, (array).count, sizeof *(array).items))

/* The next bytes of the input, or NULL. */
static const void *take(struct transfer *transfer, uint64_t size)
{
    transfer->failed |= size > transfer->remaining;
    if (transfer->failed) {
        return NULL;
    }
    transfer->remaining -= size;
    transfer->in += size;
    return transfer->in - size;
}

static void transfer_bytes(struct transfer *transfer, void *bytes, size_t size)
{
    if (transfer->out) {
        buffer_add(transfer->out, bytes, size);
        return;
    }
    const void *source = take(transfer, size);
    if (source) {
        memcpy(bytes, source, size);
    }
}

static void transfer_count(struct transfer *transfer, size_t *count)
{
    uint64_t wide = *count;
    TRANSFER_VALUE(transfer, wide);
    *count = (size_t)wide;
}

/* Byte 0 of every item comes first, then byte 1, and so on, which compresses far better. */
static void transfer_items(struct transfer *transfer, void *items_pointer, size_t count,
                           size_t item_size)
{
    uint8_t *items;
    memcpy(&items, items_pointer, sizeof items);
    if (transfer->out) {
        struct buffer *out = transfer->out;
        out->failed |= !ARRAY_RESERVE(&out->bytes, out->bytes.count + count * item_size);
        for (size_t byte = 0; byte < item_size && !out->failed; byte++) {
            for (size_t i = 0; i < count; i++) {
                out->bytes.items[out->bytes.count++] = items[i * item_size + byte];
            }
        }
        return;
    }
    const uint8_t *source = take(transfer, (uint64_t)count * item_size);
    items = source && count ? malloc(count * item_size) : NULL;
    transfer->failed |= count && !items;
    for (size_t byte = 0; items && byte < item_size; byte++) {
        for (size_t i = 0; i < count; i++) {
            items[i * item_size + byte] = *source++;
        }
    }
    memcpy(items_pointer, &items, sizeof items);
}

static void transfer_interner(struct transfer *transfer, struct interner *set)
{
    size_t count = set->keys.count;
    transfer_count(transfer, &count);
    for (size_t id = 0; id < count && !transfer->failed; id++) {
        uint32_t size = transfer->out ? set->keys.items[id].size : 0;
        TRANSFER_VALUE(transfer, size);
        if (transfer->out) {
            buffer_add(transfer->out, set->keys.items[id].bytes, size);
        } else {
            const void *key = take(transfer, size);
            transfer->failed |= !key || interner_add(set, key, size) != id;
        }
    }
}

static void transfer_events(struct transfer *transfer, struct model *model, enum event_kind kind)
{
    struct events *events = &model->events[kind];
    transfer_count(transfer, &events->length);
    for (size_t i = 0; i < EVENT_COLUMN_COUNT; i++) {
        struct event_column column = events_column(events, i);
        bool is_present = *column.items != NULL;
        TRANSFER_VALUE(transfer, is_present);
        if (is_present) {
            transfer_items(transfer, column.items, events->length, column.item_size);
        }
    }
    TRANSFER_VALUE(transfer, events->unit);
    TRANSFER_VALUE(transfer, events->largest_value);
    TRANSFER_VALUE(transfer, events->error_basis);

    size_t title_size = events->title ? strlen(events->title) + 1 : 0;
    transfer_count(transfer, &title_size);
    if (transfer->out) {
        buffer_add(transfer->out, events->title, title_size);
    } else if (title_size > 0) {
        const char *title = take(transfer, title_size);
        events->title = title ? utf8_copy(&model->strings.storage, title, title_size - 1) : NULL;
    }
}

static void transfer_model(struct transfer *transfer, struct model *model)
{
    struct interner *const sets[] = {&model->strings,  &model->functions,   &model->frames,
                                     &model->stacks,   &model->contexts,    &model->processes,
                                     &model->warnings, &model->gauge_names, &model->codes};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        transfer_interner(transfer, sets[i]);
    }
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        transfer_events(transfer, model, kind);
    }
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        TRANSFER_ARRAY(transfer, model->records[kind]);
    }
    for (size_t id = 0; id < model->gauge_names.keys.count && !transfer->failed; id++) {
        transfer->failed = !transfer->out && !ARRAY_APPEND(&model->gauges, (gauge_series){0});
        if (!transfer->failed) {
            TRANSFER_ARRAY(transfer, model->gauges.items[id]);
        }
    }
    TRANSFER_VALUE(transfer, model->request_count);
    TRANSFER_ARRAY(transfer, model->threads);
    TRANSFER_ARRAY(transfer, model->spellings);
    TRANSFER_ARRAY(transfer, model->sources);
    TRANSFER_ARRAY(transfer, model->request_stats);
    TRANSFER_ARRAY(transfer, model->latency_counts);
    TRANSFER_ARRAY(transfer, model->snapshots);
    TRANSFER_ARRAY(transfer, model->pauses);
    TRANSFER_ARRAY(transfer, model->phases);
    TRANSFER_ARRAY(transfer, model->spans);
    TRANSFER_ARRAY(transfer, model->process_spans);
    TRANSFER_ARRAY(transfer, model->jvms);
    TRANSFER_ARRAY(transfer, model->facts);
    TRANSFER_ARRAY(transfer, model->losses);
    TRANSFER_ARRAY(transfer, model->warning_topics);
    TRANSFER_ARRAY(transfer, model->unparsed_lines);
    TRANSFER_VALUE(transfer, model->extent);
    TRANSFER_VALUE(transfer, model->thinned);
    TRANSFER_VALUE(transfer, model->has_epoch);
    TRANSFER_VALUE(transfer, model->is_untimed);
    TRANSFER_VALUE(transfer, model->unparsed_line_count);
    TRANSFER_VALUE(transfer, model->has_gc_log);
    TRANSFER_VALUE(transfer, model->has_pause_log);
    TRANSFER_VALUE(transfer, model->may_lack_pauses);
    TRANSFER_VALUE(transfer, model->wanted_events);
    transfer_count(transfer, &model->file_count);
}

void model_serialize(const struct model *model, struct buffer *out)
{
    struct model copy = *model;
    transfer_model(&(struct transfer){.out = out}, &copy);
}

struct model *model_deserialize(const uint8_t *bytes, size_t size)
{
    struct model *model = model_create_blank();
    struct transfer transfer = {.in = bytes, .remaining = size};
    if (model) {
        transfer_model(&transfer, model);
    }
    if (transfer.failed) {
        model_destroy(model);
        return NULL;
    }
    return model;
}
