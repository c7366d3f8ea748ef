/* The dominator tree. A row stands for siblings of one class, and for chains of that class. */
#include "analyzer/heap/column.h"
#include "analyzer/heap/views/rows.h"

#include <stdlib.h>

#define ROOT_GROUP 0
/* Under a limit, a row with less of the heap than this is left out. */
#define MIN_PERCENT 0.5

static const struct column COLUMNS[] = {
    {"retained_bytes", "Retained", UNIT_BYTES, 0},
    {"percent", "Share", UNIT_PERCENT, 0},
    {"shallow_bytes", "Shallow", UNIT_BYTES, COLUMN_OPTIONAL},
    {"objects", "Objects", UNIT_COUNT, 0},
    {"name", "Dominator", UNIT_NAME, 0},
};

struct key {
    uint32_t parent;
    uint32_t class_name;
    uint32_t holder; /* if the object is where a holder starts */
};

struct group {
    struct key key;
    uint32_t id;
    uint32_t depth;
    uint32_t example;
    uint32_t objects;
    uint64_t shallow_bytes;
    uint64_t retained_bytes;
};

struct query {
    const struct heap *heap;
    size_t limit;
    size_t depth;
    uint32_t *group_of; /* by node; NO_ID below `depth` */
    struct interner keys;
    ARRAY(struct group) groups;
    uint32_t *first_child; /* by id: a position in the sorted groups */
    struct arena scratch;
};

static uint32_t group_with(struct query *query, struct key key, uint32_t depth, uint32_t example)
{
    uint32_t id = interner_add(&query->keys, &key, sizeof key);
    struct group group = {.key = key, .id = id, .depth = depth, .example = example};
    return id != query->groups.count || ARRAY_APPEND(&query->groups, group) ? id : NO_ID;
}

static bool place_object(struct query *query, uint32_t object)
{
    const struct heap *heap = query->heap;
    uint32_t id = query->group_of[heap->tree.parent[object]];
    if (id == NO_ID) {
        return true;
    }
    bool is_start = heap->ownership.previous[object] >= heap->dump.graph.object_count;
    struct key key = {id, heap_class_name_of(&heap->dump, object),
                      is_start ? heap->ownership.holder[object] : NO_ID};
    const struct group *parent = &query->groups.items[id];
    if (is_start || key.class_name != parent->key.class_name) {
        if (parent->depth == query->depth) {
            return true;
        }
        id = group_with(query, key, parent->depth + 1, object);
        if (id == NO_ID) {
            return false;
        }
        query->groups.items[id].retained_bytes += heap->tree.retained[object];
    }
    query->group_of[object] = id;
    query->groups.items[id].objects++;
    query->groups.items[id].shallow_bytes += heap_graph_size(&heap->dump.graph, object);
    return true;
}

/* Brings siblings together, the biggest first. */
static int compare_groups(const void *left, const void *right)
{
    const struct group *one = left;
    const struct group *other = right;
    if (one->key.parent != other->key.parent) {
        return COMPARE(one->key.parent, other->key.parent);
    }
    return one->retained_bytes != other->retained_bytes
               ? COMPARE(other->retained_bytes, one->retained_bytes)
               : COMPARE(one->id, other->id);
}

static bool find_groups(struct query *query)
{
    const struct heap *heap = query->heap;
    uint32_t root = heap->dump.graph.object_count;
    query->group_of = heap_column_of_ids((size_t)root + 1);
    if (!query->group_of ||
        group_with(query, (struct key){NO_ID, NO_ID, NO_ID}, 0, root) == NO_ID) {
        return false;
    }
    query->group_of[root] = ROOT_GROUP;
    for (uint32_t i = 1; i < heap->tree.reachable_count; i++) {
        if (!place_object(query, heap->tree.order[i])) {
            return false;
        }
    }
    array_sort(query->groups.items, query->groups.count, sizeof(struct group), compare_groups);
    query->first_child = heap_column_of_ids(query->groups.count);
    /* The root's group, which has no parent, is the last. */
    for (size_t i = query->groups.count - 1; query->first_child && i-- > 0;) {
        query->first_child[query->groups.items[i].key.parent] = (uint32_t)i;
    }
    return query->first_child != NULL;
}

static const char *name_of(struct query *query, const struct group *group)
{
    const struct heap *heap = query->heap;
    const char *class_name = heap_text(&heap->dump, group->key.class_name);
    if (group->key.holder == NO_ID) {
        return class_name;
    }
    const char *holder = heap_holder_name(&heap->ownership, group->key.holder);
    return heap_is_mirror(&heap->dump, group->example)
               ? holder
               : arena_format(&query->scratch, "%s (%s)", holder, class_name);
}

static void add_row(struct query *query, const struct group *group, const char *name,
                    struct table *table)
{
    table_row(table, group->depth - 1);
    table_number(table, (double)group->retained_bytes);
    table_number(table, heap_percent(group->retained_bytes, query->heap->reachable_bytes));
    table_number(table, (double)group->shallow_bytes);
    table_number(table, group->objects);
    table_text(table, name);
}

static bool is_notable(const struct query *query, const struct group *group)
{
    return query->limit == 0 ||
           heap_percent(group->retained_bytes, query->heap->reachable_bytes) >= MIN_PERCENT;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most HEAP_MAX_TREE_DEPTH deep */
static void add_children(struct query *query, uint32_t parent, struct table *table)
{
    size_t first = query->first_child[parent];
    struct group rest = {0};
    size_t rest_count = 0;
    for (size_t i = first; i < query->groups.count && query->groups.items[i].key.parent == parent;
         i++) {
        const struct group *group = &query->groups.items[i];
        if (is_notable(query, group) && (query->limit == 0 || i - first < query->limit)) {
            add_row(query, group, name_of(query, group), table);
            add_children(query, group->id, table);
        } else {
            rest_count++;
            rest.depth = group->depth;
            rest.objects += group->objects;
            rest.shallow_bytes += group->shallow_bytes;
            rest.retained_bytes += group->retained_bytes;
        }
    }
    if (rest_count > 0 && is_notable(query, &rest)) {
        add_row(query, &rest, arena_format(&query->scratch, "[%zu more]", rest_count), table);
    }
}

bool heap_tree(const struct heap *heap, const struct heap_options *options, struct result *result,
               struct error *error)
{
    bool is_shallower = options->depth > 0 && options->depth < HEAP_MAX_TREE_DEPTH;
    struct query query = {
        .heap = heap,
        .limit = options->limit,
        .depth = is_shallower ? options->depth : HEAP_MAX_TREE_DEPTH,
    };
    bool has_memory = find_groups(&query);
    if (has_memory) {
        add_children(&query, ROOT_GROUP,
                     heap_rows_begin(heap, result, TABLE_TREE, COLUMNS, COUNT_OF(COLUMNS)));
    }
    if (options->limit > 0) {
        result_say(result, "Rows under %g%% are left out; --limit 0 shows all.", MIN_PERCENT);
    }
    has_memory = has_memory && !query.scratch.failed;
    free(query.group_of);
    free(query.groups.items);
    free(query.first_child);
    interner_release(&query.keys);
    arena_release(&query.scratch);
    return has_memory || error_out_of_memory(error);
}
