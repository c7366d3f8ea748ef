#include "analyzer/fleet/tags.h"

#include "profile/format.h"

#include <string.h>

enum {
    TAGS_SIZE_LIMIT = 32 * 1024 /* the agent's options allow less */
};

static void add(uint8_t *buffer, size_t *size, const char *key, const char *value)
{
    if (!value || !*value || *tags_value((struct bytes){buffer, *size}, key) ||
        *size + strlen(key) + strlen(value) + 2 > TAGS_SIZE_LIMIT) {
        return;
    }
    char *end = stpcpy(stpcpy((char *)buffer + *size, key) + 1, value) + 1;
    *size = (size_t)(end - (char *)buffer);
}

struct bytes tags_of(const struct model *model, struct arena *arena)
{
    uint8_t buffer[TAGS_SIZE_LIMIT];
    size_t size = 0;
    add(buffer, &size, FACT_SERVICE, model_fact(model, FACT_SERVICE));
    add(buffer, &size, FACT_VERSION, model_fact(model, FACT_VERSION));
    for (size_t i = model->facts.count; i-- > 0;) {
        const char *key = model_text(model, model->facts.items[i].key);
        if (strncmp(key, FACT_LABEL_PREFIX, strlen(FACT_LABEL_PREFIX)) == 0) {
            add(buffer, &size, key + strlen(FACT_LABEL_PREFIX),
                model_text(model, model->facts.items[i].value));
        }
    }
    add(buffer, &size, FACT_HOST, model_fact(model, FACT_HOST));
    add(buffer, &size, FACT_PID, model_fact(model, FACT_PID));
    uint8_t *copy = ARENA_NEW(arena, uint8_t, size + 1);
    return copy ? (struct bytes){memcpy(copy, buffer, size), size} : (struct bytes){0};
}

static const char *take_text(struct bytes *rest)
{
    const char *text = (const char *)rest->data;
    size_t size = rest->size ? strnlen(text, rest->size) + 1 : 1;
    if (size > rest->size) {
        return NULL;
    }
    *rest = (struct bytes){rest->data + size, rest->size - size};
    return text;
}

bool tags_next(struct bytes *rest, struct tag *tag)
{
    tag->key = take_text(rest);
    tag->value = take_text(rest);
    return tag->key && tag->value;
}

const char *tags_value(struct bytes tags, const char *key)
{
    for (struct tag tag; tags_next(&tags, &tag);) {
        if (strcmp(tag.key, key) == 0) {
            return tag.value;
        }
    }
    return "";
}
