#include "analyzer/fleet/versions.h"

#include "profile/format.h"

#include <string.h>

/* Between two files of one JVM. */
#define MAX_ROTATION_GAP_NS NS_PER_SECOND

struct version_starts versions_find(struct catalog *catalog, struct span window)
{
    struct arena *arena = &catalog->arena;
    size_t count = catalog->entries.count;
    struct version_starts starts = {.items = ARENA_NEW(arena, struct version_start, count)};
    int64_t *last_ends_ns = ARENA_NEW(arena, int64_t, count);    /* by version */
    uint32_t *last_versions = ARENA_NEW(arena, uint32_t, count); /* by service; + 1 */
    struct interner services = {0};
    struct interner versions = {0};
    for (size_t i = 0; i < count && !arena->failed; i++) {
        const struct entry *entry = &catalog->entries.items[i];
        struct version_start start = {
            .time_ns = entry->span.start_ns,
            .service = tags_value(entry->tags, FACT_SERVICE),
            .version = tags_value(entry->tags, FACT_VERSION),
        };
        uint32_t service = interner_add(&services, start.service, strlen(start.service));
        const char *key = arena_format(arena, "%u %s", service, start.version);
        uint32_t version = interner_add(&versions, key, strlen(key));
        if (service == NO_ID || version == NO_ID) {
            arena->failed = true;
            break;
        }
        bool was_running = start.time_ns <= last_ends_ns[version] + MAX_ROTATION_GAP_NS;
        if (*start.version && !was_running && last_versions[service] != version + 1) {
            start.is_change = last_versions[service] != 0 && start.time_ns >= window.start_ns;
            starts.items[starts.count++] = start;
        }
        last_versions[service] = version + 1;
        if (entry->span.end_ns > last_ends_ns[version]) {
            last_ends_ns[version] = entry->span.end_ns;
        }
    }
    starts.service_count = services.keys.count;
    interner_release(&services);
    interner_release(&versions);
    return starts;
}
