#include "analyzer/heap/hprof/addresses.h"

#include "analyzer/heap/column.h"

#include <stdlib.h>

enum {
    OBJECTS_PER_RANGE = 2 /* if they were spread evenly */
};

static uint64_t range_of(const struct hprof_addresses *index, uint64_t id)
{
    return (id - index->lowest) >> index->range_bits;
}

static void choose_ranges(struct hprof_addresses *index)
{
    uint64_t highest = index->count > 0 ? index->ids[0] : 0;
    index->lowest = highest;
    for (uint32_t object = 1; object < index->count; object++) {
        uint64_t id = index->ids[object];
        index->lowest = id < index->lowest ? id : index->lowest;
        highest = id > highest ? id : highest;
    }
    while (range_of(index, highest) > index->count / OBJECTS_PER_RANGE + 1) {
        index->range_bits++;
    }
    index->range_count = range_of(index, highest) + 1;
}

/* A counting sort, which keeps the order of the file within a range. */
static void sort_into_ranges(struct hprof_addresses *index)
{
    uint32_t *start = index->range_start;
    for (uint32_t object = 0; object < index->count; object++) {
        start[range_of(index, index->ids[object])]++;
    }
    for (size_t range = 0; range < index->range_count; range++) {
        start[range + 1] += start[range];
    }
    for (uint32_t object = index->count; object-- > 0;) {
        index->sorted[--start[range_of(index, index->ids[object])]] = object;
    }
}

static int compare_ids(const void *left, const void *right, void *context)
{
    const struct hprof_addresses *index = context;
    return COMPARE(index->ids[*(const uint32_t *)left], index->ids[*(const uint32_t *)right]);
}

/* Most collectors dump in the order of addresses, which leaves nothing to do. */
static void sort_range(struct hprof_addresses *index, size_t range)
{
    uint32_t *objects = index->sorted + index->range_start[range];
    size_t count = index->range_start[range + 1] - index->range_start[range];
    for (size_t i = 1; i < count; i++) {
        if (index->ids[objects[i - 1]] > index->ids[objects[i]]) {
            qsort_r(objects, count, sizeof *objects, compare_ids, index);
            return;
        }
    }
}

bool hprof_addresses_index(struct hprof_addresses *index, const uint64_t *ids, uint32_t count)
{
    *index = (struct hprof_addresses){.ids = ids, .count = count};
    choose_ranges(index);
    index->sorted = heap_column_allocate(count, sizeof(uint32_t));
    index->range_start = heap_column_allocate(index->range_count + 1, sizeof(uint32_t));
    if (index->sorted == NULL || index->range_start == NULL) {
        return false;
    }
    sort_into_ranges(index);
    for (size_t range = 0; range < index->range_count; range++) {
        sort_range(index, range);
    }
    return true;
}

void hprof_addresses_release(struct hprof_addresses *index)
{
    free(index->sorted);
    free(index->range_start);
    *index = (struct hprof_addresses){0};
}

uint32_t hprof_addresses_find(const struct hprof_addresses *index, uint64_t id)
{
    uint64_t range = range_of(index, id);
    if (id < index->lowest || range >= index->range_count) {
        return NO_ID;
    }
    uint32_t first = index->range_start[range];
    uint32_t count = index->range_start[range + 1] - first;
    while (count > 1) {
        uint32_t half = count / 2;
        first += index->ids[index->sorted[first + half]] <= id ? half : 0;
        count -= half;
    }
    return count == 1 && index->ids[index->sorted[first]] == id ? index->sorted[first] : NO_ID;
}

static const uint32_t *start_for(const struct hprof_addresses *index, uint64_t id)
{
    uint64_t range = range_of(index, id);
    return &index->range_start[range < index->range_count ? range : 0];
}

void hprof_addresses_prefetch(const struct hprof_addresses *index, const uint64_t *ids,
                              size_t count)
{
    const size_t step = HEAP_PREFETCH_STEP;
    if (count > 3 * step) {
        __builtin_prefetch(start_for(index, ids[3 * step]));
        __builtin_prefetch(&index->sorted[*start_for(index, ids[2 * step])]);
        __builtin_prefetch(&index->ids[index->sorted[*start_for(index, ids[step])]]);
    }
}
