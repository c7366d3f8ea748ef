/* A recording's tags as the labels of a Pyroscope series. */
#ifndef ANALYZER_PUSH_LABELS_H
#define ANALYZER_PUSH_LABELS_H

#include "analyzer/fleet/tags.h"

/* Pyroscope allows 30 labels, including __name__ and up to two that it adds. */
enum {
    MAX_SERIES_LABELS = 27
};

struct series_labels {
    struct tag items[MAX_SERIES_LABELS];
    size_t count;
    const char *dropped; /* the key of a tag that had no room or no name of its own; or NULL */
};

/* All but __name__. The strings live in the arena. */
struct series_labels series_labels_of(const struct model *model, struct arena *arena);

#endif
