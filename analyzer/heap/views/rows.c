#include "analyzer/heap/views/rows.h"

/* Less than this share of the heap outside the strong references is not worth a note. */
#define NOTABLE_PERCENT 1.0

static void add_number(struct table *record, const char *key, enum unit unit, uint64_t value)
{
    record_number(record, (struct column){key, NULL, unit, 0}, (double)value);
}

static void add_totals(const struct heap *heap, struct result *result)
{
    const struct heap_dump *dump = &heap->dump;
    uint64_t unreachable = heap->total_bytes - heap->reachable_bytes - heap->weakly_held_bytes;
    struct table *totals = result_table(result, TABLE_RECORD, NULL, NULL);
    add_number(totals, "objects", UNIT_COUNT, dump->graph.object_count);
    add_number(totals, "total_bytes", UNIT_BYTES, heap->total_bytes);
    add_number(totals, "reachable_bytes", UNIT_BYTES, heap->reachable_bytes);
    add_number(totals, "weakly_held_bytes", UNIT_BYTES, heap->weakly_held_bytes);
    add_number(totals, "unreachable_bytes", UNIT_BYTES, unreachable);
    add_number(totals, "complete", UNIT_BOOLEAN, dump->is_complete);
    struct table *layout = result_table(result, TABLE_RECORD, "layout", NULL);
    add_number(layout, "header_bytes", UNIT_BYTES, dump->layout.header_size);
    add_number(layout, "reference_bytes", UNIT_BYTES, dump->layout.reference_size);
    add_number(layout, "alignment_bytes", UNIT_BYTES, dump->layout.alignment);

    int64_t time_ns = dump->time_ms < INT64_MAX / NS_PER_MILLISECOND
                          ? (int64_t)dump->time_ms * NS_PER_MILLISECOND
                          : 0;
    result_say(result, "Heap at %s: %s in %s objects, %s of it strongly reachable",
               timestamp_format(time_ns).text,
               quantity_format((double)heap->total_bytes, UNIT_BYTES).text,
               quantity_format(dump->graph.object_count, UNIT_COUNT).text,
               quantity_format((double)heap->reachable_bytes, UNIT_BYTES).text);
    if (heap_percent(heap->weakly_held_bytes, heap->total_bytes) >= NOTABLE_PERCENT) {
        result_note(result,
                    "%s is reachable only through soft, weak, final or phantom references, which "
                    "retain nothing.",
                    quantity_format((double)heap->weakly_held_bytes, UNIT_BYTES).text);
    }
    if (heap_percent(unreachable, heap->total_bytes) >= NOTABLE_PERCENT) {
        result_note(result,
                    "%s has no holder: it is garbage, or the JVM keeps it in a way that dumps do "
                    "not record.",
                    quantity_format((double)unreachable, UNIT_BYTES).text);
    }
}

struct table *heap_rows_begin(const struct heap *heap, struct result *result,
                              enum table_shape shape, const struct column *columns,
                              size_t column_count)
{
    for (size_t i = 0; i < heap->dump.warnings.count; i++) {
        result_note(result, "%s", heap->dump.warnings.items[i]);
    }
    add_totals(heap, result);
    struct table *table = result_table(result, shape, "rows", NULL);
    table_columns(table, columns, column_count);
    return table;
}

void heap_rows_end(struct result *result, size_t limit, size_t count, const char *noun)
{
    size_t shown = heap_rows_shown(limit, count);
    if (shown < count) {
        result_say(result, "%zu of %s %s; --limit 0 shows all.", shown,
                   quantity_format((double)count, UNIT_COUNT).text, noun);
    }
}

double heap_percent(uint64_t part, uint64_t whole)
{
    return whole > 0 ? 100.0 * (double)part / (double)whole : 0;
}
