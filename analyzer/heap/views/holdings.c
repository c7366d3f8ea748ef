#include "analyzer/heap/views/holdings.h"

#include "analyzer/engine/select/names.h"
#include "analyzer/heap/column.h"

#include <stdlib.h>
#include <string.h>

enum sharing {
    ONE_HOLDER,
    TWO_HOLDERS,
    MORE_HOLDERS,
};

struct holders {
    uint32_t first;
    uint32_t second; /* of just two; else NO_ID */
    enum sharing sharing;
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
        return (struct holders){holder, NO_ID, ONE_HOLDER};
    }
    if (marks & HEAP_MORE_SHARERS) {
        return (struct holders){holder, NO_ID, MORE_HOLDERS};
    }
    return holder < sharer ? (struct holders){holder, sharer, TWO_HOLDERS}
                           : (struct holders){sharer, holder, TWO_HOLDERS};
}

/* A static field loses its package. Other holders have a space, or are a ThreadLocal<Class>. */
static const char *brief_name(const struct heap *heap, uint32_t holder)
{
    const char *name = heap_holder_name(&heap->ownership, holder);
    return strchr(name, '<') ? name : name_without_package(name);
}

static void name_part(struct heap_holding *part, const struct heap *heap, struct key key,
                      struct arena *arena)
{
    if (key.holders.sharing == ONE_HOLDER) {
        part->name = part->lasting_name = heap_holder_name(&heap->ownership, key.holders.first);
        return;
    }
    const char *class = heap_short_name(heap_text(&heap->dump, key.class_name));
    const char *first = brief_name(heap, key.holders.first);
    if (key.holders.sharing == MORE_HOLDERS) {
        part->name = arena_format(arena, "%s shared by %s and others", class, first);
        part->lasting_name = arena_format(arena, "%s shared by three or more holders", class);
        return;
    }
    const char *second = brief_name(heap, key.holders.second);
    bool is_in_order = strcmp(first, second) < 0;
    part->name = part->lasting_name =
        arena_format(arena, "%s shared by %s and %s", class, is_in_order ? first : second,
                     is_in_order ? second : first);
}

/* The thread that has `object` as a ThreadLocal's value, or NO_ID if it is no such value. */
static uint32_t thread_with_value(const struct heap *heap, uint32_t object)
{
    const int links_to_thread = 3; /* from an entry: its table, their map, and the map's thread */
    const uint32_t *previous = heap->ownership.previous;
    uint32_t object_count = heap->dump.graph.object_count;
    uint32_t owner = previous[object];
    if (owner >= object_count || heap_role_of(&heap->dump, owner) != HEAP_THREAD_LOCAL_ENTRY) {
        return NO_ID;
    }
    for (int link = 0; link < links_to_thread && previous[owner] < object_count; link++) {
        owner = previous[owner];
    }
    return owner;
}

/* One thread can have many values in a part: those of ThreadLocals that go by their class. */
static bool count_thread(struct heap_holdings *holdings, struct heap_holding *part, uint32_t thread)
{
    size_t known = holdings->threads.count;
    bool has_memory =
        key_index_add(&holdings->threads, key_of_pair(part->id, thread)) != NO_POSITION;
    part->thread_count += holdings->threads.count > known;
    return has_memory;
}

/* Finds the part of an object whose dominator is in another part. */
static uint32_t enter_part(struct heap_holdings *holdings, const struct heap *heap, uint32_t object)
{
    struct key key = {holders_of(&heap->ownership, object), NO_ID};
    bool is_shared = key.holders.sharing != ONE_HOLDER;
    if (is_shared) {
        key.class_name = heap_class_name_of(&heap->dump, object);
    }
    uint32_t id = interner_add(&holdings->keys, &key, sizeof key);
    if (id == holdings->parts.count) {
        struct heap_holding part = {.id = id, .biggest = object, .is_shared = is_shared};
        name_part(&part, heap, key, &holdings->arena);
        id = ARRAY_APPEND(&holdings->parts, part) ? id : NO_ID;
    }
    if (id == NO_ID) {
        return NO_ID;
    }
    struct heap_holding *part = &holdings->parts.items[id];
    if (heap->tree.retained[object] > heap->tree.retained[part->biggest]) {
        part->biggest = object;
    }
    uint32_t thread = is_shared ? NO_ID : thread_with_value(heap, object);
    return thread == NO_ID || count_thread(holdings, part, thread) ? id : NO_ID;
}

static bool has_same_holders(const struct heap_ownership *ownership, uint32_t one, uint32_t other)
{
    struct holders left = holders_of(ownership, one);
    struct holders right = holders_of(ownership, other);
    return left.first == right.first && left.second == right.second &&
           left.sharing == right.sharing;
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
    key_index_release(&holdings->threads);
    arena_release(&holdings->arena);
}
