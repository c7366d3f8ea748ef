#include "analyzer/heap/column.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE_SIZE ((size_t)2 << 20)

void *heap_column_allocate(size_t count, size_t item_size)
{
    char *items = calloc(count + 1, item_size);
    if (items != NULL && count * item_size > 2 * HUGE_PAGE_SIZE) {
        /* Huge pages spare most TLB misses. It is only advice, so failure does not matter. */
        size_t unaligned = HUGE_PAGE_SIZE - (uintptr_t)items % HUGE_PAGE_SIZE;
        madvise(items + unaligned, count * item_size - unaligned, MADV_HUGEPAGE);
    }
    return items;
}

uint32_t *heap_column_of_ids(size_t count)
{
    uint32_t *ids = heap_column_allocate(count, sizeof *ids);
    if (ids != NULL) {
        heap_column_clear(ids, count);
    }
    return ids;
}

void heap_column_clear(uint32_t *ids, size_t count)
{
    memset(ids, UINT8_MAX, count * sizeof *ids);
}
