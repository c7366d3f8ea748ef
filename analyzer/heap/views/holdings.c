#include "analyzer/heap/views/holdings.h"

#include "analyzer/heap/column.h"
#include "analyzer/heap/views/routes.h"

#include <stdlib.h>
#include <string.h>

struct holders {
    uint32_t first;
    uint32_t second;   /* NO_ID if it is not shared */
    uint32_t has_more; /* 0 or 1 */
};

struct key {
    struct holders holders;
    uint32_t class_name; /* if it is shared */
};

static struct holders holders_of(const struct heap_ownership *ownership, uint32_t object)
{
    uint32_t holder = ownership->holder[object];
    uint32_t sharer = ownership->sharer[object];
    uint8_t marks = ownership->marks[object];
    if (sharer == NO_ID || (marks & HEAP_ANCHOR)) {
        return (struct holders){holder, NO_ID, 0};
    }
    return (struct holders){holder < sharer ? holder : sharer, holder < sharer ? sharer : holder,
                            (marks & HEAP_MORE_SHARERS) != 0};
}

static const char *name_of(const struct heap *heap, struct key key, struct arena *arena)
{
    const char *first = heap_holder_name(&heap->ownership, key.holders.first);
    if (key.holders.second == NO_ID) {
        return arena_format(arena, "%s", first);
    }
    const char *second = heap_holder_name(&heap->ownership, key.holders.second);
    bool is_in_order = strcmp(first, second) < 0;
    return arena_format(
        arena, key.holders.has_more ? "%s shared by %s, %s and others" : "%s shared by %s and %s",
        heap_short_name(heap_text(&heap->dump, key.class_name)), is_in_order ? first : second,
        is_in_order ? second : first);
}

/* Finds the part of an object whose dominator is in another part. */
static uint32_t enter_part(struct heap_holdings *holdings, const struct heap *heap, uint32_t object)
{
    struct key key = {holders_of(&heap->ownership, object), NO_ID};
    bool is_shared = key.holders.second != NO_ID;
    if (is_shared) {
        key.class_name = heap_class_name_of(&heap->dump, object);
    }
    uint32_t id = interner_add(&holdings->keys, &key, sizeof key);
    if (id == holdings->parts.count) {
        struct heap_holding part = {.name = name_of(heap, key, &holdings->arena),
                                    .id = id,
                                    .biggest = object,
                                    .is_shared = is_shared};
        id = ARRAY_APPEND(&holdings->parts, part) ? id : NO_ID;
    }
    if (id == NO_ID) {
        return NO_ID;
    }
    struct heap_holding *part = &holdings->parts.items[id];
    if (heap->tree.retained[object] > heap->tree.retained[part->biggest]) {
        part->biggest = object;
    }
    uint32_t previous = heap->ownership.previous[object];
    part->thread_count += !is_shared && previous < heap->dump.graph.object_count &&
                          heap_role_of(&heap->dump, previous) == HEAP_THREAD_LOCAL_ENTRY;
    return id;
}

static bool has_same_holders(const struct heap_ownership *ownership, uint32_t one, uint32_t other)
{
    struct holders left = holders_of(ownership, one);
    struct holders right = holders_of(ownership, other);
    return left.first == right.first && left.second == right.second &&
           left.has_more == right.has_more;
}

static int compare_parts(const void *left, const void *right)
{
    const struct heap_holding *one = left;
    const struct heap_holding *other = right;
    return one->bytes != other->bytes ? COMPARE(other->bytes, one->bytes)
                                      : strcmp(one->name, other->name);
}

bool heap_holdings_find(struct heap_holdings *holdings, const struct heap *heap)
{
    const struct heap_graph *graph = &heap->dump.graph;
    *holdings = (struct heap_holdings){.id_of = heap_column_of_ids(graph->object_count)};
    if (holdings->id_of == NULL) {
        return false;
    }
    for (uint32_t i = 1; i < heap->tree.reachable_count; i++) {
        uint32_t object = heap->tree.order[i];
        uint32_t parent = heap->tree.parent[object];
        bool stays =
            parent != graph->object_count && has_same_holders(&heap->ownership, object, parent);
        uint32_t id = stays ? holdings->id_of[parent] : enter_part(holdings, heap, object);
        if (id == NO_ID) {
            return false;
        }
        holdings->id_of[object] = id;
        holdings->parts.items[id].bytes += heap_graph_size(graph, object);
        holdings->parts.items[id].objects++;
    }
    array_sort(holdings->parts.items, holdings->parts.count, sizeof(struct heap_holding),
               compare_parts);
    return !holdings->arena.failed;
}

void heap_holdings_release(struct heap_holdings *holdings)
{
    free(holdings->parts.items);
    free(holdings->id_of);
    interner_release(&holdings->keys);
    arena_release(&holdings->arena);
}
