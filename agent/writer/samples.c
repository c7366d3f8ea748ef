#include "agent/writer/samples.h"

#include "agent/core/handler/events.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Most samples have one event, which lies in the table's entry. */
struct sample {
    struct sample_event first;
    struct sample_event *rest;
    size_t count;
    size_t capacity;
};

/* A sample beside its key. */
struct entry {
    const struct sample *sample;
    const struct sample_labels *labels;
    const uint32_t *locations;
    size_t depth;
};

struct encoder {
    struct dictionary *dictionary;
    int64_t base_ms;
    struct sample_columns columns;
    struct entry *entries;
    size_t entry_count, max_frames, max_events;
    uint64_t *locations, *amounts, *counts;
    int64_t *times, *requests;
};

struct sample_columns sample_columns(void)
{
    struct sample_columns columns = {.count = 0};
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        columns.count += EVENT_KINDS[kind].count_column != NULL;
        columns.of_value[kind] = columns.count++;
    }
    return columns;
}

/* A key holds only the labels that are in use. */
static size_t labels_size(const struct sample_labels *labels)
{
    return offsetof(struct sample_labels, items) + labels->count * sizeof *labels->items;
}

static int compare_labels(const struct sample_labels *left, const struct sample_labels *right)
{
    return left->count != right->count ? COMPARE(left->count, right->count)
                                       : memcmp(left, right, labels_size(left));
}

static struct sample_event event_at(const struct sample *sample, size_t index)
{
    return index == 0 ? sample->first : sample->rest[index - 1];
}

static void append(struct samples *samples, struct sample *sample, struct sample_event event)
{
    size_t used = sample->count - 1;
    if (used == sample->capacity) {
        struct sample_event *rest =
            memory_allocate(&samples->account, (2 * used + 2) * sizeof event);
        if (used > 0) {
            memcpy(rest, sample->rest, used * sizeof event);
        }
        memory_free(&samples->account, sample->rest);
        sample->rest = rest;
        sample->capacity = 2 * used + 2;
    }
    sample->rest[used] = event;
    sample->count++;
}

struct sample_hint samples_add(struct samples *samples, const struct sample_labels *labels,
                               const uint32_t *locations, size_t depth, struct sample_event event)
{
    size_t size = labels_size(labels);
    memcpy(mempcpy(samples->key, labels, size), locations, depth * sizeof *locations);
    struct sample *sample =
        table_get(&samples->table, samples->key, size + depth * sizeof *locations, sizeof *sample);
    if (sample->count == 0) {
        *sample = (struct sample){.first = event, .count = 1};
    } else {
        append(samples, sample, event);
    }
    return (struct sample_hint){sample, samples->generation};
}

bool samples_add_again(struct samples *samples, struct sample_hint hint,
                       const struct sample_labels *labels, struct sample_event event)
{
    size_t size = 0;
    bool fits = hint.sample != NULL && hint.generation == samples->generation &&
                compare_labels(table_key(hint.sample, &size), labels) == 0;
    if (fits) {
        append(samples, hint.sample, event);
    }
    return fits;
}

static bool list_entry(void *value, void *context)
{
    struct encoder *encoder = context;
    struct entry *entry = &encoder->entries[encoder->entry_count++];
    size_t size = 0;
    entry->sample = value;
    entry->labels = table_key(value, &size);
    entry->locations = (const uint32_t *)&entry->labels->items[entry->labels->count];
    entry->depth = (size - labels_size(entry->labels)) / sizeof *entry->locations;
    if (entry->depth > encoder->max_frames) {
        encoder->max_frames = entry->depth;
    }
    if (entry->sample->count > encoder->max_events) {
        encoder->max_events = entry->sample->count;
    }
    return true;
}

/* From the root, so that stacks with the same callers lie within deflate's window. */
static int compare_entries(const void *left_entry, const void *right_entry)
{
    const struct entry *left = left_entry;
    const struct entry *right = right_entry;
    size_t i = left->depth;
    size_t j = right->depth;
    while (i > 0 && j > 0 && left->locations[i - 1] == right->locations[j - 1]) {
        i--;
        j--;
    }
    if (i > 0 && j > 0) {
        return left->locations[i - 1] < right->locations[j - 1] ? -1 : 1;
    }
    return i != j ? COMPARE(i, j) : compare_labels(left->labels, right->labels);
}

static void encode_events(struct encoder *encoder, const struct entry *entry, Pprof__Sample *out)
{
    const struct sample *sample = entry->sample;
    enum event_kind kind = entry->labels->kind;
    bool has_events =
        EVENT_KINDS[kind].shape == SHAPE_POINT || EVENT_KINDS[kind].shape == SHAPE_SPAN;
    bool has_requests = false;
    uint64_t request = 0;
    bool are_alike = true;
    bool has_counts = false;
    uint64_t total = 0;
    uint64_t count = 0;
    int64_t time_ms = encoder->base_ms;
    for (size_t i = 0; i < sample->count; i++) {
        struct sample_event event = event_at(sample, i);
        encoder->times[i] = event.time_ms - time_ms;
        encoder->amounts[i] = event.amount;
        encoder->counts[i] = event.count;
        are_alike =
            are_alike && event.amount == sample->first.amount && event.count == sample->first.count;
        total += has_events ? event_total(event.amount, event.count) : event.amount;
        count += event.count;
        has_counts = has_counts || event.count != 1;
        time_ms = event.time_ms;
        encoder->requests[i] = (int64_t)(event.request - request);
        request = event.request;
        has_requests = has_requests || request != 0;
    }
    /* Without a column for them, counts cannot be had from the values. */
    are_alike = are_alike && (count == sample->count || EVENT_KINDS[kind].count_column != NULL);
    out->value[encoder->columns.of_value[kind]] = (int64_t)total;
    if (EVENT_KINDS[kind].count_column != NULL) {
        out->value[encoder->columns.of_value[kind] - 1] = (int64_t)count;
    }
    out->event_request = encoder->requests;
    out->n_event_request = has_requests ? sample->count : 0;
    out->event_time_ms = encoder->times;
    out->event_amount = encoder->amounts;
    out->event_count = encoder->counts;
    out->n_event_time_ms = has_events ? sample->count : 0;
    out->n_event_amount = are_alike ? 0 : out->n_event_time_ms;
    out->n_event_count = has_counts ? out->n_event_amount : 0;
}

static void encode(struct encoder *encoder, const struct entry *entry)
{
    int64_t values[MAX_EVENT_COLUMNS] = {0};
    Pprof__Label labels[MAX_SAMPLE_LABELS];
    Pprof__Label *label_list[MAX_SAMPLE_LABELS];
    Pprof__Sample out = PPROF__SAMPLE__INIT;
    out.kind = EVENT_KINDS[entry->labels->kind].file_number;
    out.thread_id = entry->labels->thread_id;
    out.value = values;
    out.n_value = encoder->columns.count;
    out.label = label_list;
    out.location_id = encoder->locations;
    out.n_location_id = entry->depth;
    for (size_t i = 0; i < entry->depth; i++) {
        encoder->locations[i] = entry->locations[i];
    }
    for (uint32_t i = 0; i < entry->labels->count; i++) {
        labels[i] = (Pprof__Label)PPROF__LABEL__INIT;
        labels[i].key = entry->labels->items[i].key;
        labels[i].str = entry->labels->items[i].value;
        label_list[out.n_label++] = &labels[i];
    }
    encode_events(encoder, entry, &out);
    /* A wait for a lock may reach back into any window. */
    bool is_lasting = entry->labels->kind == EVENT_LOCK;
    DICTIONARY_ADD(encoder->dictionary, is_lasting ? BATCH_LASTING_STACKS : BATCH_SAMPLES, sample,
                   &out);
}

void samples_write(struct samples *samples, struct dictionary *dictionary, int64_t base_ms)
{
    struct encoder encoder = {
        .dictionary = dictionary, .base_ms = base_ms, .columns = sample_columns()};
    encoder.entries =
        memory_allocate(&samples->account, samples->table.count * sizeof(struct entry));
    table_filter(&samples->table, list_entry, &encoder);
    qsort(encoder.entries, encoder.entry_count, sizeof(struct entry), compare_entries);

    size_t words = encoder.max_frames + 4 * encoder.max_events;
    encoder.locations = memory_allocate(&samples->account, words * sizeof(uint64_t));
    encoder.amounts = encoder.locations + encoder.max_frames;
    encoder.counts = encoder.amounts + encoder.max_events;
    encoder.times = (int64_t *)(encoder.counts + encoder.max_events);
    encoder.requests = encoder.times + encoder.max_events;
    for (size_t i = 0; i < encoder.entry_count; i++) {
        encode(&encoder, &encoder.entries[i]);
    }
    memory_free(&samples->account, encoder.locations);
    memory_free(&samples->account, encoder.entries);
    samples_clear(samples);

    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.base_time_ms = base_ms;
    batch_add(&dictionary->batch, BATCH_REST, &part);
}

struct taking {
    sample_taker *take;
    void *context;
};

static bool take_events(void *value, void *context)
{
    const struct sample *sample = value;
    const struct taking *taking = context;
    size_t size = 0;
    const struct sample_labels *labels = table_key(sample, &size);
    for (size_t i = 0; i < sample->count; i++) {
        taking->take(taking->context, labels->kind, event_at(sample, i));
    }
    return true;
}

void samples_take(struct samples *samples, sample_taker *take, void *context)
{
    table_filter(&samples->table, take_events, &(struct taking){take, context});
    samples_clear(samples);
}

static bool free_events(void *value, void *account)
{
    memory_free(account, ((struct sample *)value)->rest);
    return false;
}

void samples_clear(struct samples *samples)
{
    table_filter(&samples->table, free_events, &samples->account);
    table_clear(&samples->table);
    samples->generation++;
}

size_t samples_memory_bytes(const struct samples *samples)
{
    return samples->table.account.bytes + samples->account.bytes;
}
