#include "analyzer/engine/model/events.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

struct event_column events_column(struct events *events, size_t index)
{
#define COLUMN(field)                                                                              \
    {                                                                                              \
        (void **)&events->field, sizeof *events->field                                             \
    }
    const struct event_column columns[EVENT_COLUMN_COUNT] = {
        COLUMN(time_ns), COLUMN(value),  COLUMN(count),   COLUMN(samples), COLUMN(stack),
        COLUMN(context), COLUMN(age_ms), COLUMN(request), COLUMN(merged),
    };
#undef COLUMN
    return columns[index];
}

static bool grow(struct events *events, enum event_kind kind)
{
    size_t capacity = 0;
    for (size_t i = 0; i < EVENT_COLUMN_COUNT; i++) {
        struct event_column column = events_column(events, i);
        bool is_absent = (column.items == (void **)&events->age_ms &&
                          EVENT_KINDS[kind].shape != SHAPE_SNAPSHOT) ||
                         (column.items == (void **)&events->request && !events->request) ||
                         column.items == (void **)&events->merged;
        if (is_absent) {
            continue;
        }
        capacity = events->capacity;
        if (!array_grow(column.items, &capacity, events->length + 1, column.item_size)) {
            return false;
        }
    }
    events->capacity = capacity;
    return true;
}

bool events_append(struct events *events, enum event_kind kind, const struct event *event)
{
    if (events->length == events->capacity &&
        (events->length >= INT32_MAX || !grow(events, kind))) {
        return false;
    }
    if (event->request && !events->request) {
        events->request = calloc(events->capacity, sizeof *events->request);
        if (!events->request) {
            return false;
        }
    }
    size_t index = events->length++;
    events->time_ns[index] = event->time_ns;
    events->value[index] = event->value;
    events->count[index] = event->count;
    events->samples[index] = event->samples ? event->samples : 1;
    events->stack[index] = event->stack;
    events->context[index] = event->context;
    if (events->age_ms) {
        events->age_ms[index] = event->age_ms;
    }
    if (events->request) {
        events->request[index] = event->request;
    }
    if (event->value > events->largest_value) {
        events->largest_value = event->value;
    }
    return true;
}

void events_move(struct events *events, size_t from, size_t to)
{
    events->time_ns[to] = events->time_ns[from];
    events->value[to] = events->value[from];
    events->count[to] = events->count[from];
    events->samples[to] = events->samples[from];
    events->stack[to] = events->stack[from];
    events->context[to] = events->context[from];
    if (events->age_ms) {
        events->age_ms[to] = events->age_ms[from];
    }
    if (events->request) {
        events->request[to] = events->request[from];
    }
    if (events->merged) {
        events->merged[to] = events->merged[from];
    }
}

void events_drop_cleared(struct events *events)
{
    size_t kept = 0;
    for (size_t i = 0; i < events->length; i++) {
        events_move(events, i, kept);
        kept += events->value[i] != 0;
    }
    events->length = kept;
}

/* Merges two neighbouring runs of `order`, and touches only the part where they overlap. */
static void merge(const int64_t *times, uint32_t *order, uint32_t *spare, size_t first,
                  size_t middle, size_t end)
{
    size_t target = middle;
    while (target > first && times[order[target - 1]] > times[order[middle]]) {
        target--;
    }
    size_t moved = middle - target;
    memcpy(spare, order + target, moved * sizeof *order);
    size_t right = middle;
    for (size_t left = 0; left < moved;) {
        bool takes_right = right < end && times[order[right]] < times[spare[left]];
        order[target++] = takes_right ? order[right++] : spare[left++];
    }
}

static inline void permute(void *column, size_t item_size, const uint32_t *order, size_t length,
                           void *spare)
{
    for (size_t i = 0; i < length; i++) {
        memcpy((char *)spare + i * item_size, (char *)column + order[i] * item_size, item_size);
    }
    memcpy(column, spare, length * item_size);
}

/* Sorts the events from `start` on. */
static bool sort_from(struct events *events, size_t start)
{
    size_t length = events->length - start;
    uint32_t *order = malloc(length * sizeof *order);
    void *spare = malloc(length * (events->merged ? sizeof *events->merged : sizeof(int64_t)));
    bool has_memory = order && spare;
    if (has_memory) {
        for (size_t i = 0; i < length; i++) {
            order[i] = (uint32_t)i;
        }
        for (size_t run = 1; run < length; run *= 2) {
            for (size_t first = 0; first + run < length; first += 2 * run) {
                size_t end = first + 2 * run < length ? first + 2 * run : length;
                merge(events->time_ns + start, order, spare, first, first + run, end);
            }
        }
        for (size_t i = 0; i < EVENT_COLUMN_COUNT; i++) {
            struct event_column column = events_column(events, i);
            char *items = *column.items ? (char *)*column.items + start * column.item_size : NULL;
            /* With a constant size, the compiler copies an item in one instruction. */
            if (items && column.item_size == sizeof(int64_t)) {
                permute(items, sizeof(int64_t), order, length, spare);
            } else if (items && column.item_size == sizeof(uint32_t)) {
                permute(items, sizeof(uint32_t), order, length, spare);
            } else if (items) {
                permute(items, column.item_size, order, length, spare);
            }
        }
    }
    free(order);
    free(spare);
    return has_memory;
}

bool events_sort_added(struct events *events, size_t *sorted_length)
{
    const int64_t *times = events->time_ns;
    size_t sorted = *sorted_length > 0 ? *sorted_length : 1;
    while (sorted < events->length && times[sorted - 1] <= times[sorted]) {
        sorted++;
    }
    if (sorted >= events->length) {
        return true;
    }
    int64_t earliest_ns = INT64_MAX;
    for (size_t i = sorted; i < events->length; i++) {
        earliest_ns = times[i] < earliest_ns ? times[i] : earliest_ns;
    }
    while (sorted > 0 && times[sorted - 1] > earliest_ns) {
        sorted--;
    }
    *sorted_length = sorted < *sorted_length ? sorted : *sorted_length;
    return sort_from(events, sorted);
}

bool events_sort(struct events *events)
{
    size_t sorted_length = 0;
    return events_sort_added(events, &sorted_length);
}

size_t events_search(const struct events *events, int64_t time_ns)
{
    size_t low = 0;
    size_t high = events->length;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (events->time_ns[middle] < time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void events_clear(struct events *events)
{
    for (size_t i = 0; i < EVENT_COLUMN_COUNT; i++) {
        void **items = events_column(events, i).items;
        free(*items);
        *items = NULL;
    }
    events->length = events->capacity = 0;
}
