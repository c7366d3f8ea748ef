/* The input is both a selector and the tags that it is held against. */
#include "analyzer/fleet/filter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct fleet_filter filter = {0};
    struct error error = {0};
    const char *selector = arena_format(&arena, "%.*s", (int)size, (const char *)data);
    if (fleet_filter_read(&filter, &(struct arguments){0}, selector, &arena, &error)) {
        fleet_filter_words(&filter, &arena);
        for (size_t i = 0; i < filter.condition_count; i++) {
            fleet_filter_holds(&filter, i, (struct bytes){data, size});
        }
    }
    arena_release(&arena);
    return 0;
}
