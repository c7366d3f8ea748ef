/* What every view adds around its rows: the heap's totals, and the number of rows left out.
 */
#ifndef ANALYZER_HEAP_VIEWS_ROWS_H
#define ANALYZER_HEAP_VIEWS_ROWS_H

#include "analyzer/heap/views/views.h"

/* Adds the totals and the dump's warnings, then the table "rows" with these columns. */
struct table *heap_rows_begin(const struct heap *heap, struct result *result,
                              enum table_shape shape, const struct column *columns,
                              size_t column_count);

/* How many of `count` rows are shown under a limit, where 0 is all. */
static inline size_t heap_rows_shown(size_t limit, size_t count)
{
    return limit > 0 && limit < count ? limit : count;
}

/* Says how many rows the limit left out, if any. `noun` is their plural. */
void heap_rows_end(struct result *result, size_t limit, size_t count, const char *noun);

/* 0 to 100. */
double heap_percent(uint64_t part, uint64_t whole);

#endif
