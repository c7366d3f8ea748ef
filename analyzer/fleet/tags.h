/* What tells recordings apart: service, version, labels, host and pid, as keys with values. */
#ifndef ANALYZER_FLEET_TAGS_H
#define ANALYZER_FLEET_TAGS_H

#include "analyzer/engine/model/model.h"
#include "analyzer/input/source.h"

struct tag {
    const char *key;
    const char *value;
};

/* The tags of a model of one file, in the arena: each key and each value ends with a zero byte. No
 * key occurs twice, and a label replaces the host or the pid. */
struct bytes tags_of(const struct model *model, struct arena *arena);

/* Takes the first tag off `rest`. False if none is left. */
bool tags_next(struct bytes *rest, struct tag *tag);

/* The key's value, or "". */
const char *tags_value(struct bytes tags, const char *key);

#endif
