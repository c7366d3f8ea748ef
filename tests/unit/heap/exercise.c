#include "tests/unit/heap/exercise.h"

#include "analyzer/heap/views/comparison.h"
#include "tests/unit/seeds.h"

bool heap_from_bytes(struct heap *heap, struct bytes bytes, struct error *error)
{
    seed_offer("hprof", bytes.data, bytes.size);
    *heap = (struct heap){0};
    struct source *source = source_from_bytes("test.hprof", bytes, error);
    bool is_loaded = source != NULL && heap_load(heap, source, error);
    source_close(source);
    return is_loaded;
}

static bool holders_add_up(const struct heap *heap)
{
    struct result result = {0};
    struct heap_comparison comparison = {0};
    bool is_added = heap_comparison_add(&comparison, HEAP_AFTER, heap, &result);
    uint64_t total = 0;
    for (size_t i = 0; i < comparison.holders.rows.count; i++) {
        total += comparison.holders.rows.items[i].bytes[HEAP_AFTER];
    }
    heap_comparison_report(&comparison, 0, &result);
    heap_comparison_release(&comparison);
    result_release(&result);
    return is_added && total == heap->reachable_bytes;
}

static bool run_views(const struct heap *heap, struct source *source)
{
    static heap_view *const views[] = {heap_holders, heap_histogram, heap_tree, heap_paths,
                                       heap_duplicates};
    const struct heap_options options = {.source = source, .shows_contents = true};
    bool is_sound = holders_add_up(heap);
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct result result = {0};
        struct error error = {0};
        is_sound &= views[i](heap, &options, &result, &error);
        result_release(&result);
    }
    return is_sound;
}

bool heap_exercise(struct bytes bytes)
{
    struct error error = {0};
    struct heap heap = {0};
    struct source *source = source_from_bytes("test.hprof", bytes, &error);
    bool is_loaded = source != NULL && heap_load(&heap, source, &error);
    bool is_sound = is_loaded ? run_views(&heap, source) : *error.cause != '\0';
    heap_release(&heap);
    source_close(source);
    return is_sound;
}
