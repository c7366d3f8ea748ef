/* Lines that were found again in the later build. They say where the code between them went. */
#ifndef ANALYZER_ENGINE_STATS_BUILDS_ANCHORS_H
#define ANALYZER_ENGINE_STATS_BUILDS_ANCHORS_H

#include "analyzer/engine/stats/builds/methods.h"

struct anchor {
    uint32_t top_class; /* an id in `top_classes`, which stands for the source file */
    uint32_t before;
    uint32_t after;
    bool is_edited; /* its method is */
};

/* Starts zeroed. */
struct anchors {
    struct interner top_classes;
    ARRAY(struct anchor) lines;
};

/* Adds the lines of one method; `partners` is that of its earlier version, from lines_pair. False
 * if memory ran out. */
bool anchors_add(struct anchors *anchors, const char *method, const struct code *before,
                 const struct code *after, const uint32_t *partners);

/* Between the last anchors_add and the first anchors_place. */
void anchors_sort(struct anchors *anchors);

/* Sets `expected_line` and `has_stayed` of a method of the earlier build. */
void anchors_place(const struct anchors *anchors, struct method_facts *method);

void anchors_release(struct anchors *anchors);

#endif
