/* Lists and names the GC roots. */
#include "analyzer/heap/column.h"
#include "analyzer/heap/hprof/contents.h"
#include "analyzer/heap/hprof/draft.h"

#include <stdio.h>
#include <stdlib.h>

struct thread {
    uint32_t serial;
    uint32_t trace;
    uint32_t object;
    uint32_t name;
};

struct naming {
    struct draft *draft;
    ARRAY(struct thread) threads; /* by serial */
    struct arena arena;
};

static bool find_threads(struct naming *naming)
{
    const struct draft *draft = naming->draft;
    for (size_t i = 0; i < draft->roots.count; i++) {
        const struct draft_root *root = &draft->roots.items[i];
        if (root->tag == HPROF_ROOT_THREAD) {
            uint32_t object = hprof_addresses_find(&draft->addresses, root->id);
            struct thread thread = {root->thread, root->detail, object, NO_ID};
            if (!ARRAY_APPEND(&naming->threads, thread)) {
                return false;
            }
        }
    }
    array_sort(naming->threads.items, naming->threads.count, sizeof(struct thread),
               heap_compare_leading_ids);
    return true;
}

static struct hprof_excerpt name_excerpt(const struct heap_dump *dump, uint32_t thread)
{
    uint32_t name = heap_follow(dump, thread, "name");
    /* Early updates of JDK 8 keep the name as a char[]. */
    bool is_array = name != NO_ID && heap_role_of(dump, name) == HEAP_PRIMITIVE_ARRAY;
    return (struct hprof_excerpt){is_array ? name : heap_follow(dump, name, "value"), name, NULL};
}

static bool name_threads(struct naming *naming)
{
    struct draft *draft = naming->draft;
    struct arena *arena = &naming->arena;
    size_t count = naming->threads.count;
    struct hprof_excerpt *names = ARENA_NEW(arena, struct hprof_excerpt, count + 1);
    if (names == NULL) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        names[i] = name_excerpt(draft->dump, naming->threads.items[i].object);
    }
    hprof_contents_excerpts(draft->dump, draft->scanner.stream.source, names, count, arena);
    for (size_t i = 0; i < count; i++) {
        struct thread *thread = &naming->threads.items[i];
        const char *text = names[i].text;
        if (text == NULL) {
            text = arena_format(arena, "thread #%u", thread->serial);
        } else {
            text = *text ? arena_format(arena, "thread \"%s\"", text) : "threads without a name";
        }
        thread->name = draft_name(draft, text);
        if (thread->name == NO_ID) {
            return false;
        }
    }
    return !arena->failed;
}

static const struct thread *thread_of(const struct naming *naming, const struct draft_root *root)
{
    return naming->threads.count == 0
               ? NULL
               : bsearch(&root->thread, naming->threads.items, naming->threads.count,
                         sizeof(struct thread), heap_compare_leading_ids);
}

static const char *kind_of(uint8_t tag)
{
    switch (tag) {
    case HPROF_ROOT_JAVA_FRAME:
        return "local variable";
    case HPROF_ROOT_JNI_LOCAL:
        return "JNI local reference";
    case HPROF_ROOT_JNI_GLOBAL:
        return "JNI global reference";
    case HPROF_ROOT_MONITOR:
        return "locked monitor";
    default:
        return "root inside the JVM";
    }
}

static uint32_t place_of(struct draft *draft, const struct draft_root *root,
                         const struct thread *thread)
{
    struct hprof_name frame;
    if (!hprof_symbols_frame(&draft->symbols, thread->trace, root->detail, &frame)) {
        return draft_name(draft, kind_of(root->tag));
    }
    char place[2 * HPROF_NAME_SIZE];
    snprintf(place, sizeof place, "%s in %s", kind_of(root->tag), frame.text);
    return draft_name(draft, place);
}

static bool add_recorded_root(struct naming *naming, const struct draft_root *recorded)
{
    struct draft *draft = naming->draft;
    struct heap_root root = {
        .object = hprof_addresses_find(&draft->addresses, recorded->id),
        .place = NO_ID,
        .kind = recorded->tag == HPROF_ROOT_THREAD ? HEAP_ROOT_THREAD : HEAP_ROOT_OTHER,
    };
    if (root.object == NO_ID) {
        return true;
    }
    const struct thread *thread = recorded->thread != NO_ID ? thread_of(naming, recorded) : NULL;
    root.holder = thread ? thread->name : draft_name(draft, kind_of(recorded->tag));
    if (thread != NULL && root.kind != HEAP_ROOT_THREAD) {
        root.place = place_of(draft, recorded, thread);
    }
    return root.holder != NO_ID && ARRAY_APPEND(&draft->dump->roots, root);
}

static bool add_recorded_roots(struct draft *draft)
{
    struct naming naming = {.draft = draft};
    bool has_memory = find_threads(&naming) && name_threads(&naming);
    for (size_t i = 0; has_memory && i < draft->roots.count; i++) {
        has_memory = add_recorded_root(&naming, &draft->roots.items[i]);
    }
    free(naming.threads.items);
    arena_release(&naming.arena);
    return has_memory;
}

static bool add_permanent_classes(struct heap_dump *dump)
{
    for (size_t i = HPROF_TYPE_COUNT; i < dump->classes.count; i++) {
        const struct heap_class *class = &dump->classes.items[i];
        struct heap_root root = {class->mirror, class->name, NO_ID, HEAP_ROOT_CLASS};
        if (heap_is_permanent(dump, class) && !ARRAY_APPEND(&dump->roots, root)) {
            return false;
        }
    }
    return true;
}

/* In a dump that was cut off, an object that nothing refers to is assumed to be held by the missing
 * part. */
static bool add_orphans(struct draft *draft)
{
    struct heap_dump *dump = draft->dump;
    const struct heap_graph *graph = &dump->graph;
    struct heap_root root = {0, draft_name(draft, "[holder missing from the file]"), NO_ID,
                             HEAP_ROOT_OTHER};
    bool *is_held = heap_column_allocate(graph->object_count, sizeof *is_held);
    if (is_held == NULL) {
        return false;
    }
    for (uint32_t edge = 0; edge < graph->first_edge[graph->object_count]; edge++) {
        is_held[graph->targets[edge]] = true;
    }
    for (size_t i = 0; i < dump->weak_edges.count; i++) {
        if (dump->weak_edges.items[i].target != NO_ID) {
            is_held[dump->weak_edges.items[i].target] = true;
        }
    }
    for (size_t i = 0; i < dump->roots.count; i++) {
        is_held[dump->roots.items[i].object] = true;
    }
    bool has_memory = root.holder != NO_ID;
    for (; has_memory && root.object < graph->object_count; root.object++) {
        has_memory = is_held[root.object] || ARRAY_APPEND(&dump->roots, root);
    }
    free(is_held);
    return has_memory;
}

/* This also gives back the half of `targets` that only the ids needed. */
static bool add_root_edges(struct heap_dump *dump)
{
    struct heap_graph *graph = &dump->graph;
    size_t count = graph->first_edge[graph->object_count];
    uint32_t *targets =
        reallocarray(graph->targets, count + dump->roots.count + 1, sizeof *targets);
    if (targets == NULL) {
        return false;
    }
    graph->targets = targets;
    for (size_t i = 0; i < dump->roots.count; i++) {
        targets[count++] = dump->roots.items[i].object;
    }
    graph->first_edge[graph->object_count + 1] = (uint32_t)count;
    return true;
}

bool draft_add_roots(struct draft *draft)
{
    struct heap_dump *dump = draft->dump;
    return add_permanent_classes(dump) && add_recorded_roots(draft) &&
           (dump->is_complete || add_orphans(draft)) && add_root_edges(dump);
}
