#include "analyzer/heap/views/comparison.h"

#include "analyzer/heap/views/class_totals.h"
#include "analyzer/heap/views/holdings.h"
#include "analyzer/heap/views/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct column COLUMNS[] = {
    {"change_bytes", "Change", UNIT_BYTES, COLUMN_SIGNED},
    {"before_bytes", "Before", UNIT_BYTES, 0},
    {"after_bytes", "After", UNIT_BYTES, 0},
    {"change_objects", "Objects", UNIT_COUNT, COLUMN_SIGNED | COLUMN_OPTIONAL},
};

static bool add_amount(struct heap_differences *changes, enum heap_side side, const char *name,
                       uint64_t bytes, uint64_t objects)
{
    uint32_t id = interner_add(&changes->names, name, strlen(name));
    if (id == NO_ID) {
        return false;
    }
    struct heap_difference change = {.name = changes->names.keys.items[id].bytes};
    if (id == changes->rows.count && !ARRAY_APPEND(&changes->rows, change)) {
        return false;
    }
    changes->rows.items[id].bytes[side] += bytes;
    changes->rows.items[id].objects[side] += objects;
    return true;
}

static bool add_holders(struct heap_differences *changes, enum heap_side side,
                        const struct heap *heap)
{
    struct heap_holdings holdings;
    bool has_memory = heap_holdings_find(&holdings, heap);
    for (size_t i = 0; has_memory && i < holdings.parts.count; i++) {
        const struct heap_holding *part = &holdings.parts.items[i];
        has_memory = add_amount(changes, side, part->lasting_name, part->bytes, part->objects);
    }
    heap_holdings_release(&holdings);
    return has_memory;
}

static bool add_classes(struct heap_differences *changes, enum heap_side side,
                        const struct heap *heap)
{
    struct heap_class_total *totals = heap_class_totals(&heap->dump);
    bool has_memory = totals != NULL;
    for (size_t i = 0; has_memory && i < heap->dump.names.keys.count; i++) {
        has_memory =
            totals[i].objects == 0 ||
            add_amount(changes, side, totals[i].name, totals[i].shallow_bytes, totals[i].objects);
    }
    free(totals);
    return has_memory;
}

bool heap_comparison_add(struct heap_comparison *comparison, enum heap_side side,
                         const struct heap *heap, struct result *result)
{
    for (size_t i = 0; i < heap->dump.warnings.count; i++) {
        result_note(result, "%s: %s", side == HEAP_BEFORE ? "Before" : "After",
                    heap->dump.warnings.items[i]);
    }
    comparison->reachable_bytes[side] = heap->reachable_bytes;
    return add_holders(&comparison->holders, side, heap) &&
           add_classes(&comparison->classes, side, heap);
}

static double change_in(const uint64_t amounts[HEAP_SIDE_COUNT])
{
    return (double)amounts[HEAP_AFTER] - (double)amounts[HEAP_BEFORE];
}

static int compare_changes(const void *left, const void *right)
{
    const struct heap_difference *one = left;
    const struct heap_difference *other = right;
    int order = COMPARE(fabs(change_in(other->bytes)), fabs(change_in(one->bytes)));
    return order != 0 ? order : strcmp(one->name, other->name);
}

static void add_changes(struct heap_differences *changes, size_t limit, struct table *table,
                        const char *title, const char *noun, struct result *result)
{
    struct heap_difference *rows = changes->rows.items;
    array_sort(rows, changes->rows.count, sizeof *rows, compare_changes);
    size_t count = 0;
    while (count < changes->rows.count && change_in(rows[count].bytes) != 0) {
        count++;
    }
    table_columns(table, COLUMNS, COUNT_OF(COLUMNS));
    table_column(table, (struct column){"name", title, UNIT_NAME, 0});
    for (size_t i = 0; i < heap_rows_shown(limit, count); i++) {
        table_row(table, 0);
        table_number(table, change_in(rows[i].bytes));
        table_number(table, (double)rows[i].bytes[HEAP_BEFORE]);
        table_number(table, (double)rows[i].bytes[HEAP_AFTER]);
        table_number(table, change_in(rows[i].objects));
        table_text(table, rows[i].name);
    }
    heap_rows_end(result, limit, count, noun);
    if (count == 0) {
        result_note(result, "There are no %s.", noun);
    }
}

void heap_comparison_report(struct heap_comparison *comparison, size_t limit, struct result *result)
{
    double before = (double)comparison->reachable_bytes[HEAP_BEFORE];
    double after = (double)comparison->reachable_bytes[HEAP_AFTER];
    struct table *totals = result_table(result, TABLE_RECORD, NULL, NULL);
    record_number(totals, (struct column){"before_bytes", NULL, UNIT_BYTES, 0}, before);
    record_number(totals, (struct column){"after_bytes", NULL, UNIT_BYTES, 0}, after);
    result_say(result, "Strongly reachable heap: %s before, %s after",
               quantity_format(before, UNIT_BYTES).text, quantity_format(after, UNIT_BYTES).text);

    add_changes(&comparison->holders, limit,
                result_table(result, TABLE_ROWS, "rows", "Retained size by holder"), "Holder",
                "holders that changed", result);
    add_changes(&comparison->classes, limit,
                result_table(result, TABLE_ROWS, "classes", "Shallow size by class"), "Class",
                "classes that changed", result);
}

static void release_changes(struct heap_differences *changes)
{
    interner_release(&changes->names);
    free(changes->rows.items);
}

void heap_comparison_release(struct heap_comparison *comparison)
{
    release_changes(&comparison->holders);
    release_changes(&comparison->classes);
}
