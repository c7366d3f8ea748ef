#include "analyzer/fleet/entry.h"

#include "analyzer/formats/pprof/peek.h"
#include "analyzer/input/load.h"
#include "profile/format.h"

#include <string.h>

enum {
    MAX_KEPT_WARNINGS = 20
};

static void describe(struct entry *entry, const struct model *model, struct arena *arena)
{
    const char *recording = model_fact(model, FACT_RECORDING_ID);
    entry->tags = tags_of(model, arena);
    entry->recording = arena_format(arena, "%s", recording ? recording : "");
    entry->sequence = model_fact_number(model, FACT_RECORDING_SEQUENCE);
    entry->warnings = "";
}

struct model *entry_identify(struct entry *entry, struct arena *arena, struct error *error)
{
    int64_t start_ns;
    struct model *model = recording_peek(entry->path, &start_ns);
    if (!model) {
        return entry_read(entry, arena, error);
    }
    describe(entry, model, arena);
    entry->span = (struct span){start_ns, 0};
    return model;
}

struct model *entry_read(struct entry *entry, struct arena *arena, struct error *error)
{
    struct model *model = load_model(&entry->path, 1, ALL_EVENTS, error);
    if (!model) {
        return NULL;
    }
    if (!model->has_epoch || model->extent.start_ns == 0) {
        model_destroy(model);
        error_set(error, entry->path, "it does not say when it was recorded");
        return NULL;
    }
    describe(entry, model, arena);
    entry->span = model->extent;
    entry->is_summarized = true;
    for (size_t i = 0; i < model->warnings.keys.count && i < MAX_KEPT_WARNINGS; i++) {
        entry->warnings = arena_format(arena, "%s%s\n", entry->warnings,
                                       (const char *)model->warnings.keys.items[i].bytes);
    }
    return model;
}

struct span entries_extent(const struct entry *entries, size_t count)
{
    struct span extent = {MODEL_TIME_LIMIT, 0};
    for (size_t i = 0; i < count; i++) {
        struct span span = entries[i].span;
        extent.start_ns = span.start_ns < extent.start_ns ? span.start_ns : extent.start_ns;
        extent.end_ns = span.end_ns > extent.end_ns ? span.end_ns : extent.end_ns;
    }
    return extent;
}
