/* Lets the other commands tell a heap dump, and `diff` compare two. */
#include "analyzer/heap/hprof/read.h"
#include "analyzer/heap/views/comparison.h"
#include "analyzer/input/reader.h"
#include "base/arguments.h"

enum {
    DEFAULT_LIMIT = 10
};

static bool refuse(struct source *source, struct model *model, struct error *error)
{
    (void)model;
    return error_set(error, source_path(source),
                     "it is a heap dump; use 'jvmprof heap', or 'jvmprof diff' with another dump");
}

static bool add_side(struct heap_comparison *comparison, enum heap_side side, const char *path,
                     struct result *result, struct error *error)
{
    struct heap heap = {0};
    struct source *source = source_open(path, error);
    bool is_added =
        source != NULL && heap_load(&heap, source, error) &&
        (heap_comparison_add(comparison, side, &heap, result) || error_out_of_memory(error));
    heap_release(&heap);
    source_close(source);
    return is_added;
}

static bool compare(const char *before_path, const char *after_path,
                    const struct arguments *arguments, struct result *result, struct error *error)
{
    struct heap_comparison comparison = {0};
    size_t limit = DEFAULT_LIMIT;
    bool is_compared = arguments_count(arguments, "limit", &limit, error) &&
                       add_side(&comparison, HEAP_BEFORE, before_path, result, error) &&
                       add_side(&comparison, HEAP_AFTER, after_path, result, error);
    if (is_compared) {
        heap_comparison_report(&comparison, limit, result);
    }
    heap_comparison_release(&comparison);
    return is_compared;
}

const struct reader hprof_reader = {
    .name = "HPROF",
    .evidence = READER_MAGIC,
    .recognizes = hprof_recognizes,
    .read = refuse,
    .compare = compare,
};
