/* The questions that a heap answers. Each adds the heap's totals and its table "rows" to `result`.
 */
#ifndef ANALYZER_HEAP_VIEWS_VIEWS_H
#define ANALYZER_HEAP_VIEWS_VIEWS_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/heap/heap.h"

/* From a recording: where objects of a class that are still alive were allocated. */
struct heap_site {
    const char *class_name;
    const char *place;
    double bytes;
};

/* Zeroed, it asks for everything. */
struct heap_options {
    size_t limit;               /* rows, or in a tree the children of a row; 0 is all */
    size_t depth;               /* of a tree; 0 is HEAP_MAX_TREE_DEPTH */
    const char *const *classes; /* names, with or without their package; or packages */
    size_t class_count;
    const struct heap_site *sites;
    size_t site_count;
    struct source *source; /* the dump's file, which only heap_duplicates reads */
    bool shows_contents;
};

#define HEAP_MAX_TREE_DEPTH 100

typedef bool heap_view(const struct heap *heap, const struct heap_options *options,
                       struct result *result, struct error *error);

/* The biggest holders, each with its path, its main classes and, given `sites`, their origin. */
heap_view heap_holders;

/* Objects, shallow and retained bytes by class; only `classes`, if there are any. */
heap_view heap_histogram;

/* The dominator tree, with siblings of one class as one row. */
heap_view heap_tree;

/* The shortest paths from their holders to the instances of `classes`. */
heap_view heap_paths;

/* Strings and primitive arrays that are equal, and the bytes that sharing them would save. */
heap_view heap_duplicates;

#endif
