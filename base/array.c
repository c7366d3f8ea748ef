#include "base/array.h"

#include "base/large_pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 16
};

bool array_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed > SIZE_MAX / 2 / item_size) {
        return false;
    }
    size_t grown = *capacity ? *capacity : FIRST_CAPACITY;
    while (grown < needed) {
        grown *= 2;
    }
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items) {
        return false;
    }
    large_pages_advise(items, grown * item_size);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}

void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *))
{
    if (count > 1) {
        qsort(items, count, item_size, compare);
    }
}

int compare_leading_times(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}
