#include "analyzer/heap/column.h"
#include "analyzer/heap/views/class_totals.h"
#include "analyzer/heap/views/rows.h"

#include <stdlib.h>
#include <string.h>

static const struct column COLUMNS[] = {
    {"shallow_bytes", "Shallow", UNIT_BYTES, 0},
    {"percent", "Share", UNIT_PERCENT, 0},
    {"retained_bytes", "Retained", UNIT_BYTES, 0},
    {"objects", "Objects", UNIT_COUNT, 0},
    {"name", "Class", UNIT_NAME, 0},
};

/* A walk over the dominator tree. */
struct walk {
    uint32_t *next_child;   /* by node: the first that has not been visited */
    uint32_t *next_sibling; /* by object */
    uint32_t *open_count;   /* by class name: instances between the root and here */
};

/* An instance inside another of its class is part of what that one retains, and is not added. */
static void walk_tree(struct walk *walk, const struct heap *heap, struct heap_class_total *totals)
{
    const struct heap_dominators *tree = &heap->tree;
    for (uint32_t i = tree->reachable_count - 1; i > 0; i--) {
        uint32_t object = tree->order[i];
        walk->next_sibling[object] = walk->next_child[tree->parent[object]];
        walk->next_child[tree->parent[object]] = object;
    }
    uint32_t root = heap->dump.graph.object_count;
    for (uint32_t node = root; node != root || walk->next_child[root] != NO_ID;) {
        uint32_t child = walk->next_child[node];
        if (child == NO_ID) {
            walk->open_count[heap_class_name_of(&heap->dump, node)]--;
            node = tree->parent[node];
            continue;
        }
        walk->next_child[node] = walk->next_sibling[child];
        node = child;
        uint32_t name = heap_class_name_of(&heap->dump, node);
        if (walk->open_count[name]++ == 0) {
            totals[name].retained_bytes += tree->retained[node];
        }
    }
}

static bool add_retained(const struct heap *heap, struct heap_class_total *totals)
{
    size_t nodes = (size_t)heap->dump.graph.object_count + 1;
    struct walk walk = {
        .next_child = heap_column_of_ids(nodes),
        .next_sibling = heap_column_allocate(nodes, sizeof(uint32_t)),
        .open_count = calloc(heap->dump.names.keys.count, sizeof(uint32_t)),
    };
    bool has_memory = walk.next_child && walk.next_sibling && walk.open_count;
    if (has_memory) {
        walk_tree(&walk, heap, totals);
    }
    free(walk.next_child);
    free(walk.next_sibling);
    free(walk.open_count);
    return has_memory;
}

static int compare_totals(const void *left, const void *right)
{
    const struct heap_class_total *one = left;
    const struct heap_class_total *other = right;
    return one->shallow_bytes != other->shallow_bytes
               ? COMPARE(other->shallow_bytes, one->shallow_bytes)
               : strcmp(one->name, other->name);
}

static void add_rows(const struct heap *heap, size_t limit, struct heap_class_total *totals,
                     const bool *is_selected, struct result *result)
{
    size_t count = 0;
    for (size_t name = 0; name < heap->dump.names.keys.count; name++) {
        if (is_selected[name] && totals[name].objects > 0) {
            totals[count++] = totals[name];
        }
    }
    array_sort(totals, count, sizeof *totals, compare_totals);

    struct table *table = heap_rows_begin(heap, result, TABLE_ROWS, COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < heap_rows_shown(limit, count); i++) {
        table_row(table, 0);
        table_number(table, (double)totals[i].shallow_bytes);
        table_number(table, heap_percent(totals[i].shallow_bytes, heap->total_bytes));
        table_number(table, (double)totals[i].retained_bytes);
        table_number(table, totals[i].objects);
        table_text(table, totals[i].name);
    }
    heap_rows_end(result, limit, count, "classes");
    if (count == 0) {
        result_note(result, "The class is loaded, but has no instances.");
    }
}

bool heap_histogram(const struct heap *heap, const struct heap_options *options,
                    struct result *result, struct error *error)
{
    bool *is_selected = heap_select_classes(&heap->dump, options, error);
    if (is_selected == NULL) {
        return false;
    }
    struct heap_class_total *totals = heap_class_totals(&heap->dump);
    bool has_memory = totals != NULL && add_retained(heap, totals);
    if (has_memory) {
        add_rows(heap, options->limit, totals, is_selected, result);
    }
    free(totals);
    free(is_selected);
    return has_memory || error_out_of_memory(error);
}
