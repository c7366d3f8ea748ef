#include "analyzer/heap/ownership.h"

#include "analyzer/heap/column.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NAME 2048

/* A breadth-first search. An object is queued again for its second and third holder only. */
struct spread {
    struct heap_ownership *ownership;
    const struct heap_dump *dump;
    const struct heap_dominators *tree;
    struct progress *progress;
    uint32_t *queue; /* a ring with room for every object */
    uint32_t queue_start;
    uint32_t queue_length;
    uint32_t named_count;
    uint8_t phase; /* 0, then HEAP_TRANSIENT */
    bool failed;
};

PRINTF_LIKE(2) static uint32_t holder_named(struct spread *spread, const char *format, ...)
{
    char name[MAX_NAME];
    va_list values;
    va_start(values, format);
    vsnprintf(name, sizeof name, format, values);
    va_end(values);
    uint32_t holder = interner_add(&spread->ownership->names, name, strlen(name));
    spread->failed |= holder == NO_ID;
    return holder;
}

static uint32_t *queued_at(const struct spread *spread, uint32_t position)
{
    uint32_t capacity = spread->dump->graph.object_count;
    uint32_t index = spread->queue_start + position;
    return &spread->queue[index < capacity ? index : index - capacity];
}

static void enqueue(struct spread *spread, uint32_t object)
{
    uint8_t *marks = &spread->ownership->marks[object];
    if (!(*marks & HEAP_QUEUED)) {
        *marks |= HEAP_QUEUED;
        *queued_at(spread, spread->queue_length++) = object;
    }
}

static void claim(struct spread *spread, uint32_t object, uint32_t holder, uint32_t previous,
                  uint8_t marks)
{
    spread->ownership->holder[object] = holder;
    spread->ownership->previous[object] = previous;
    spread->ownership->marks[object] |= marks;
    enqueue(spread, object);
    if (++spread->named_count % HEAP_PROGRESS_STRIDE == 0) {
        progress_update(spread->progress, spread->named_count);
    }
}

/* Notes that `holder` reaches `object`; a holder of NO_ID stands for a third one. */
static void reach(struct spread *spread, uint32_t object, uint32_t holder, uint32_t previous)
{
    struct heap_ownership *ownership = spread->ownership;
    if (ownership->holder[object] == NO_ID) {
        claim(spread, object, holder, previous, spread->phase);
        return;
    }
    uint8_t marks = ownership->marks[object];
    if (holder == ownership->holder[object] || (marks & HEAP_MORE_SHARERS) ||
        (marks & HEAP_TRANSIENT) != spread->phase || holder == ownership->sharer[object]) {
        return;
    }
    if (ownership->sharer[object] == NO_ID) {
        ownership->sharer[object] = holder;
    } else {
        ownership->marks[object] |= HEAP_MORE_SHARERS;
    }
    if (!(marks & HEAP_ANCHOR)) {
        enqueue(spread, object);
    }
}

/* A ThreadLocal's values go by the static field that holds it, or else by their class. */
static uint32_t thread_local_holder(struct spread *spread, uint32_t entry, uint32_t value)
{
    const struct heap_ownership *ownership = spread->ownership;
    uint32_t key = heap_referent(spread->dump, entry);
    if (key != NO_ID && (ownership->marks[key] & HEAP_STATIC)) {
        return holder_named(spread, "ThreadLocal %s",
                            heap_holder_name(ownership, ownership->holder[key]));
    }
    return holder_named(spread, "ThreadLocal<%s>",
                        heap_text(spread->dump, heap_class_name_of(spread->dump, value)));
}

static void spread_from(struct spread *spread, uint32_t object)
{
    const struct heap_ownership *ownership = spread->ownership;
    const struct heap_dump *dump = spread->dump;
    uint8_t marks = ownership->marks[object];
    uint32_t sharer = marks & HEAP_ANCHOR ? NO_ID : ownership->sharer[object];
    bool has_named_statics = (marks & HEAP_ANCHOR) && heap_is_mirror(dump, object);
    bool is_entry = heap_role_of(dump, object) == HEAP_THREAD_LOCAL_ENTRY;

    for (uint32_t edge = dump->graph.first_edge[object]; edge < dump->graph.first_edge[object + 1];
         edge++) {
        uint32_t target = dump->graph.targets[edge];
        if (has_named_statics && *heap_edge_text(dump, object, edge) != '<') {
            continue;
        }
        if (is_entry && strcmp(heap_edge_text(dump, object, edge), "value") == 0) {
            reach(spread, target, thread_local_holder(spread, object, target), object);
            continue;
        }
        reach(spread, target, ownership->holder[object], object);
        if (sharer != NO_ID) {
            reach(spread, target, sharer, object);
            if (marks & HEAP_MORE_SHARERS) {
                reach(spread, target, NO_ID, object);
            }
        }
    }
}

/* Inlined, or the compiler drops the call as having no effect. */
__attribute__((always_inline)) static inline void prefetch_queued(const struct spread *spread)
{
    const struct heap_ownership *ownership = spread->ownership;
    const struct heap_graph *graph = &spread->dump->graph;
    if (spread->queue_length > 2 * HEAP_PREFETCH_STEP) {
        uint32_t far = *queued_at(spread, 2 * HEAP_PREFETCH_STEP);
        __builtin_prefetch(&graph->first_edge[far]);
        __builtin_prefetch(&spread->dump->class_of[far]);
        __builtin_prefetch(&ownership->holder[far]);
        __builtin_prefetch(&ownership->sharer[far]);
        __builtin_prefetch(&ownership->previous[far]);
        __builtin_prefetch(&ownership->marks[far]);
        uint32_t near = *queued_at(spread, HEAP_PREFETCH_STEP);
        __builtin_prefetch(&graph->targets[graph->first_edge[near]]);
    }
}

static void drain(struct spread *spread)
{
    while (spread->queue_length > 0 && !spread->failed) {
        prefetch_queued(spread);
        uint32_t object = spread->queue[spread->queue_start++];
        spread->queue_length--;
        if (spread->queue_start == spread->dump->graph.object_count) {
            spread->queue_start = 0;
        }
        spread->ownership->marks[object] &= (uint8_t)~HEAP_QUEUED;
        spread_from(spread, object);
    }
}

static void anchor(struct spread *spread, uint32_t object, uint32_t holder)
{
    if (spread->ownership->holder[object] == NO_ID) {
        claim(spread, object, holder, NO_ID, HEAP_ANCHOR);
    }
}

/*
 * Whether a class's static fields count as holders. They do not if one object alone keeps its
 * loader alive: that is how a loader leaks, and then the holder of that object is the answer.
 */
static bool is_holder_class(const struct spread *spread, const struct heap_class *class)
{
    const uint32_t *dominator = spread->tree->parent;
    return class->mirror != NO_ID && dominator[class->mirror] != NO_ID &&
           (heap_is_permanent(spread->dump, class) ||
            dominator[class->loader] == spread->dump->graph.object_count);
}

/* Of several static fields, the program's own come first, and the choice holds in every dump. */
static bool is_better_name(const char *name, const char *other)
{
    int order = COMPARE(heap_is_jdk_name(name), heap_is_jdk_name(other));
    return (order != 0 ? order : strcmp(name, other)) < 0;
}

static void anchor_static(struct spread *spread, uint32_t object, uint32_t holder)
{
    struct heap_ownership *ownership = spread->ownership;
    uint32_t other = ownership->holder[object];
    if (other == NO_ID) {
        claim(spread, object, holder, NO_ID, HEAP_ANCHOR | HEAP_STATIC);
    } else if (ownership->marks[object] & HEAP_STATIC) {
        if (is_better_name(heap_holder_name(ownership, holder),
                           heap_holder_name(ownership, other))) {
            ownership->holder[object] = holder;
            holder = other;
        }
        reach(spread, object, holder, NO_ID);
    }
}

static void anchor_statics(struct spread *spread, const struct heap_class *class)
{
    const struct heap_dump *dump = spread->dump;
    for (uint32_t edge = dump->graph.first_edge[class->mirror];
         edge < dump->graph.first_edge[class->mirror + 1]; edge++) {
        const char *field = heap_edge_text(dump, class->mirror, edge);
        if (*field == '<') {
            continue;
        }
        uint32_t holder = holder_named(spread, "%s.%s", heap_text(dump, class->name), field);
        if (holder != NO_ID) {
            anchor_static(spread, dump->graph.targets[edge], holder);
        }
    }
}

static void anchor_class(struct spread *spread, const struct heap_class *class)
{
    const struct heap_dump *dump = spread->dump;
    anchor(spread, class->mirror, holder_named(spread, "class %s", heap_text(dump, class->name)));
    if (class->loader != NO_ID && spread->ownership->holder[class->loader] == NO_ID) {
        const char *name = heap_text(dump, heap_class_name_of(dump, class->loader));
        anchor(spread, class->loader, holder_named(spread, "class loader %s", name));
    }
}

static void for_holder_classes(struct spread *spread,
                               void (*action)(struct spread *, const struct heap_class *))
{
    for (size_t i = 0; i < spread->dump->classes.count; i++) {
        if (is_holder_class(spread, &spread->dump->classes.items[i])) {
            action(spread, &spread->dump->classes.items[i]);
        }
    }
}

static uint32_t root_holder(struct spread *spread, const struct heap_root *root)
{
    return holder_named(spread, "%s", heap_text(spread->dump, root->holder));
}

static void spread_all(struct spread *spread)
{
    const struct heap_dump *dump = spread->dump;
    for_holder_classes(spread, anchor_class);
    for (size_t i = 0; i < dump->roots.count; i++) {
        const struct heap_root *root = &dump->roots.items[i];
        if (root->kind == HEAP_ROOT_THREAD) {
            anchor(spread, root->object, root_holder(spread, root));
        }
    }
    for_holder_classes(spread, anchor_statics);
    drain(spread);

    /* Backwards, so that a path starts in the outermost method that has the object. */
    spread->phase = HEAP_TRANSIENT;
    for (size_t i = dump->roots.count; i-- > 0;) {
        const struct heap_root *root = &dump->roots.items[i];
        if (root->kind == HEAP_ROOT_OTHER) {
            reach(spread, root->object, root_holder(spread, root),
                  dump->graph.object_count + (uint32_t)i);
            drain(spread);
        }
    }
}

bool heap_ownership_find(struct heap_ownership *ownership, const struct heap_dump *dump,
                         const struct heap_dominators *tree, struct progress *progress)
{
    size_t count = dump->graph.object_count;
    *ownership = (struct heap_ownership){
        .holder = heap_column_of_ids(count),
        .sharer = heap_column_of_ids(count),
        .previous = heap_column_allocate(count, sizeof(uint32_t)),
        .marks = heap_column_allocate(count, sizeof(uint8_t)),
    };
    struct spread spread = {
        .ownership = ownership,
        .dump = dump,
        .tree = tree,
        .progress = progress,
        .queue = heap_column_allocate(count, sizeof(uint32_t)),
    };
    spread.failed = !(ownership->holder && ownership->sharer && ownership->previous &&
                      ownership->marks && spread.queue);
    if (!spread.failed) {
        spread_all(&spread);
    }
    free(spread.queue);
    return !spread.failed;
}

void heap_ownership_release(struct heap_ownership *ownership)
{
    free(ownership->holder);
    free(ownership->sharer);
    free(ownership->previous);
    free(ownership->marks);
    interner_release(&ownership->names);
    *ownership = (struct heap_ownership){0};
}
