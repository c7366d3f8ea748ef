/* Sums by class, and the classes that the user named. Classes of one name count as one. */
#ifndef ANALYZER_HEAP_VIEWS_CLASS_TOTALS_H
#define ANALYZER_HEAP_VIEWS_CLASS_TOTALS_H

#include "analyzer/heap/views/views.h"

struct heap_class_total {
    const char *name;
    uint64_t shallow_bytes;
    uint64_t retained_bytes;
    uint32_t objects;
};

/*
 * Returns a total for each of the dump's names, without `retained_bytes`, or NULL if memory ran
 * out. The caller frees it.
 */
struct heap_class_total *heap_class_totals(const struct heap_dump *dump);

/*
 * Returns, for each of the dump's names, whether `options` asks for it; without classes it asks for
 * all. The caller frees it. Fails, and suggests near names, if one matches no class.
 */
bool *heap_select_classes(const struct heap_dump *dump, const struct heap_options *options,
                          struct error *error);

#endif
