#include "analyzer/heap/dump.h"

#include "analyzer/engine/select/names.h"

#include <stdlib.h>
#include <string.h>

void heap_dump_release(struct heap_dump *dump)
{
    free(dump->graph.words);
    free(dump->graph.first_edge);
    free(dump->graph.targets);
    free(dump->class_of);
    free(dump->edge_field);
    free(dump->classes.items);
    free(dump->field_names.items);
    free(dump->roots.items);
    free(dump->weak_edges.items);
    free(dump->wide_strings.items);
    free(dump->warnings.items);
    free(dump->bookmarks.items);
    interner_release(&dump->names);
    arena_release(&dump->arena);
    *dump = (struct heap_dump){0};
}

uint32_t heap_edge_name(const struct heap_dump *dump, uint32_t source, uint32_t edge)
{
    const struct heap_class *class = heap_class_of(dump, source);
    uint32_t first = heap_is_mirror(dump, source) ? class->first_static : class->first_field;
    return dump->field_names.items[first + dump->edge_field[edge]];
}

uint32_t heap_follow(const struct heap_dump *dump, uint32_t object, const char *field)
{
    if (object == NO_ID) {
        return NO_ID;
    }
    /* Backwards, as a subclass's fields come first and may repeat a name of the JDK's class. */
    const struct heap_graph *graph = &dump->graph;
    for (uint32_t edge = graph->first_edge[object + 1]; edge-- > graph->first_edge[object];) {
        const char *name = heap_edge_text(dump, object, edge);
        if (strcmp(name, field) == 0) {
            return graph->targets[edge];
        }
        if (*name == '\0') {
            break;
        }
    }
    return NO_ID;
}

int heap_compare_leading_ids(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static const void *find(uint32_t object, const void *items, size_t count, size_t item_size)
{
    return count > 0 ? bsearch(&object, items, count, item_size, heap_compare_leading_ids) : NULL;
}

uint32_t heap_referent(const struct heap_dump *dump, uint32_t object)
{
    const struct heap_weak_edge *edge =
        find(object, dump->weak_edges.items, dump->weak_edges.count, sizeof *edge);
    return edge ? edge->target : NO_ID;
}

bool heap_is_wide_string(const struct heap_dump *dump, uint32_t object)
{
    return find(object, dump->wide_strings.items, dump->wide_strings.count, sizeof object) != NULL;
}

bool heap_is_jdk_name(const char *name)
{
    static const char *const packages[] = {"java", "javax", "jdk", "sun", "com.sun"};
    for (size_t i = 0; i < COUNT_OF(packages); i++) {
        if (name_is_within(name, packages[i])) {
            return true;
        }
    }
    return false;
}

const char *heap_short_name(const char *class_name)
{
    const char *dot = strrchr(class_name, '.');
    return dot ? dot + 1 : class_name;
}
