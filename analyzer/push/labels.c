#include "analyzer/push/labels.h"

#include "profile/format.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A name has letters, digits and '_'. It starts with no digit, and "__" is the server's own. */
static const char *valid_name(const char *key, struct arena *arena)
{
    char *name = (char *)arena_format(arena, "%s%s", strspn(key, LETTERS) ? "" : "label_", key);
    for (char *next = name; *(next += strspn(next, LETTERS "0123456789_"));) {
        *next = '_';
    }
    return name;
}

static void add(struct series_labels *labels, const char *name, struct tag tag)
{
    bool has_room = labels->count < MAX_SERIES_LABELS;
    for (size_t i = 0; i < labels->count; i++) {
        has_room &= strcmp(labels->items[i].key, name) != 0;
    }
    if (has_room) {
        labels->items[labels->count++] = (struct tag){name, tag.value};
    } else {
        labels->dropped = tag.key;
    }
}

static bool tells_jvms_apart(const char *key)
{
    return strcmp(key, FACT_HOST) == 0 || strcmp(key, FACT_PID) == 0;
}

struct series_labels series_labels_of(const struct model *model, struct arena *arena)
{
    struct bytes tags = tags_of(model, arena);
    const char *service = tags_value(tags, FACT_SERVICE);
    const char *main_class = model_fact(model, FACT_JVM_MAIN);
    if (!*service) {
        service = arena_format(arena, "%s", main_class && *main_class ? main_class : "unspecified");
    }
    /* Without __delta__, the server takes allocation for a counter, and stores its differences. */
    struct series_labels labels = {{{"__delta__", "false"}, {"service_name", service}}, 2, NULL};
    for (int is_first_round = 1; is_first_round >= 0; is_first_round--) {
        struct tag tag;
        for (struct bytes rest = tags; tags_next(&rest, &tag);) {
            if (tells_jvms_apart(tag.key) == is_first_round && strcmp(tag.key, FACT_SERVICE) != 0) {
                add(&labels, valid_name(tag.key, arena), tag);
            }
        }
    }
    return labels;
}
