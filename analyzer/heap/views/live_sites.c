#include "analyzer/heap/views/live_sites.h"

#include "analyzer/engine/select/cursor.h"
#include "analyzer/engine/select/sites.h"

struct key {
    uint32_t class_name;
    uint32_t frame;
};

static size_t count_samples(const struct view *view)
{
    size_t count = 0;
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        count++;
    }
    return count;
}

bool heap_live_sites(const struct view *view, struct heap_options *options, struct arena *arena)
{
    struct view live = view_with_metric(view, METRIC_LIVE);
    const uint8_t *ownerships = site_ownerships(live.model, arena);
    struct heap_site *sites = ARENA_NEW(arena, struct heap_site, count_samples(&live) + 1);
    struct interner keys = {0};
    struct sample sample;
    for (struct cursor cursor = view_cursor(&live);
         !arena->failed && cursor_next(&cursor, &sample);) {
        struct key key = {context_label(sample.context, KEY_CLASS),
                          site_own_frame(view_stack(&live, sample.stack), ownerships)};
        uint32_t id = interner_add(&keys, &key, sizeof key);
        if (id == NO_ID) {
            arena->failed = true;
            break;
        }
        if (sites[id].place == NULL) {
            sites[id].class_name = model_text(live.model, key.class_name);
            sites[id].place = site_frame_name(live.model, key.frame, arena);
        }
        sites[id].bytes += sample.value;
    }
    options->sites = sites;
    options->site_count = keys.keys.count;
    interner_release(&keys);
    return !arena->failed;
}
