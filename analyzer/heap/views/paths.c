#include "analyzer/heap/column.h"
#include "analyzer/heap/views/class_totals.h"
#include "analyzer/heap/views/routes.h"
#include "analyzer/heap/views/rows.h"

#include <stdlib.h>

static const struct column COLUMNS[] = {
    {"retained_bytes", "Retained", UNIT_BYTES, 0},
    {"objects", "Objects", UNIT_COUNT, 0},
    {"name", "Holder", UNIT_NAME, 0},
    {"path", "path", UNIT_TEXT, COLUMN_OWN_LINE},
};

struct key {
    uint32_t route;
    uint32_t class_name;
};

/* The instances of one class that have the same route. */
struct group {
    uint32_t route;
    uint32_t example;
    uint32_t objects;
    uint64_t retained_bytes;
};

struct query {
    const struct heap *heap;
    bool *is_selected; /* by name */
    bool *is_covered;  /* by node: it, or a dominator of it, is one of the instances */
    struct heap_routes routes;
    struct interner keys;
    ARRAY(struct group) groups;
    struct arena scratch;
};

static bool add_instance(struct query *query, uint32_t object)
{
    const struct heap *heap = query->heap;
    struct key key = {heap_route_to(&query->routes, object),
                      heap_class_name_of(&heap->dump, object)};
    uint32_t id = key.route == NO_ID ? NO_ID : interner_add(&query->keys, &key, sizeof key);
    if (id == NO_ID || (id == query->groups.count &&
                        !ARRAY_APPEND(&query->groups, (struct group){key.route, object, 0, 0}))) {
        return false;
    }
    query->groups.items[id].objects++;
    if (!query->is_covered[heap->tree.parent[object]]) {
        query->groups.items[id].retained_bytes += heap->tree.retained[object];
    }
    return true;
}

static bool group_instances(struct query *query)
{
    const struct heap *heap = query->heap;
    query->is_covered =
        heap_column_allocate((size_t)heap->dump.graph.object_count + 1, sizeof(bool));
    if (query->is_covered == NULL) {
        return false;
    }
    for (uint32_t i = 1; i < heap->tree.reachable_count; i++) {
        uint32_t object = heap->tree.order[i];
        bool is_instance = query->is_selected[heap_class_name_of(&heap->dump, object)];
        query->is_covered[object] = is_instance || query->is_covered[heap->tree.parent[object]];
        if (is_instance && !add_instance(query, object)) {
            return false;
        }
    }
    return true;
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *one = left;
    const struct group *other = right;
    if (one->retained_bytes != other->retained_bytes) {
        return COMPARE(other->retained_bytes, one->retained_bytes);
    }
    return one->objects != other->objects ? COMPARE(other->objects, one->objects)
                                          : COMPARE(one->example, other->example);
}

static void note_pathless(const struct query *query, struct result *result)
{
    const struct heap *heap = query->heap;
    uint32_t count = 0;
    for (uint32_t object = 0; object < heap->dump.graph.object_count; object++) {
        count += !heap_is_reachable(heap, object) &&
                 query->is_selected[heap_class_name_of(&heap->dump, object)];
    }
    if (count > 0) {
        result_note(result, "Instances that are not strongly reachable, and so have no path: %s.",
                    quantity_format(count, UNIT_COUNT).text);
    } else if (query->groups.count == 0) {
        result_note(result, "The class is loaded, but has no instances.");
    }
}

static void add_rows(struct query *query, size_t limit, struct result *result)
{
    const struct heap *heap = query->heap;
    array_sort(query->groups.items, query->groups.count, sizeof(struct group), compare_groups);
    struct table *table = heap_rows_begin(heap, result, TABLE_ROWS, COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < heap_rows_shown(limit, query->groups.count); i++) {
        const struct group *group = &query->groups.items[i];
        table_row(table, 0);
        table_number(table, (double)group->retained_bytes);
        table_number(table, group->objects);
        table_text(table,
                   heap_holder_name(&heap->ownership, heap->ownership.holder[group->example]));
        table_text(table,
                   heap_route_text(&query->routes, group->route, group->example, &query->scratch));
    }
    heap_rows_end(result, limit, query->groups.count, "paths");
    note_pathless(query, result);
}

bool heap_paths(const struct heap *heap, const struct heap_options *options, struct result *result,
                struct error *error)
{
    struct query query = {.heap = heap, .routes = {.heap = heap}};
    query.is_selected = heap_select_classes(&heap->dump, options, error);
    if (query.is_selected == NULL) {
        return false;
    }
    bool has_memory = group_instances(&query);
    if (has_memory) {
        add_rows(&query, options->limit, result);
    }
    has_memory = has_memory && !query.scratch.failed;
    free(query.is_selected);
    free(query.is_covered);
    free(query.groups.items);
    heap_routes_release(&query.routes);
    interner_release(&query.keys);
    arena_release(&query.scratch);
    return has_memory || error_out_of_memory(error);
}
