#include "analyzer/heap/views/class_totals.h"

#include "analyzer/engine/select/names.h"
#include "base/suggestions.h"

#include <stdlib.h>
#include <string.h>

struct heap_class_total *heap_class_totals(const struct heap_dump *dump)
{
    struct heap_class_total *totals = calloc(dump->names.keys.count, sizeof *totals);
    if (totals == NULL) {
        return NULL;
    }
    for (uint32_t name = 0; name < dump->names.keys.count; name++) {
        totals[name].name = heap_text(dump, name);
    }
    for (uint32_t object = 0; object < dump->graph.object_count; object++) {
        struct heap_class_total *total = &totals[heap_class_name_of(dump, object)];
        total->objects++;
        total->shallow_bytes += heap_graph_size(&dump->graph, object);
    }
    return totals;
}

/* A class's name takes none of its nested classes along; a package's name takes all. */
static bool select_named(const struct heap_dump *dump, const char *wanted, bool *is_selected,
                         bool (*matches)(const char *name, const char *wanted))
{
    bool has_match = false;
    for (size_t i = 0; i < dump->classes.count; i++) {
        uint32_t name = dump->classes.items[i].name;
        if (matches(heap_text(dump, name), wanted)) {
            is_selected[name] = has_match = true;
        }
    }
    return has_match;
}

static void explain_miss(const struct heap_dump *dump, const char *wanted, struct error *error)
{
    struct suggestions near = {.wanted = wanted};
    for (size_t i = 0; i < dump->classes.count; i++) {
        suggestions_offer(&near, heap_text(dump, dump->classes.items[i].name));
    }
    error_set(error, NULL, "the dump has no class '%s'%s", wanted, suggestions_text(&near));
}

bool *heap_select_classes(const struct heap_dump *dump, const struct heap_options *options,
                          struct error *error)
{
    bool *is_selected = malloc(dump->names.keys.count * sizeof *is_selected);
    if (is_selected == NULL) {
        error_out_of_memory(error);
        return NULL;
    }
    memset(is_selected, options->class_count == 0, dump->names.keys.count * sizeof *is_selected);
    for (size_t i = 0; i < options->class_count; i++) {
        const char *wanted = options->classes[i];
        if (!select_named(dump, wanted, is_selected, name_ends_with) &&
            !select_named(dump, wanted, is_selected, name_is_within)) {
            explain_miss(dump, wanted, error);
            free(is_selected);
            return NULL;
        }
    }
    return is_selected;
}
