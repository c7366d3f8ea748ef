/* Arrays with an item for each object of a heap, which are large and are read at random. */
#ifndef ANALYZER_HEAP_COLUMN_H
#define ANALYZER_HEAP_COLUMN_H

#include "base/interner.h"

/* How many items ahead a loop prefetches, for each load that depends on another. */
#define HEAP_PREFETCH_STEP 8

/* How many objects a loop passes between two reports of its progress. */
#define HEAP_PROGRESS_STRIDE (1U << 16)

/* Returns `count` zeroed items, which the caller frees, or NULL if memory ran out. */
void *heap_column_allocate(size_t count, size_t item_size);

/* As heap_column_allocate, for ids that all start as NO_ID. */
uint32_t *heap_column_of_ids(size_t count);

/* Sets ids to NO_ID. */
void heap_column_clear(uint32_t *ids, size_t count);

#endif
