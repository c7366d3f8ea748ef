#include "jfr/pool.h"

#include <stdlib.h>

#include "jfr/skip.h"

#define GROUP_SIZE 16     /* of constants whose slots are loaded at the same time */
#define MIN_USUAL_SIZE 16 /* of a constant in a large pool */

static bool add_constant(struct jfr_pool *pool, uint64_t key, struct jfr_constant constant)
{
    if (!ARRAY_APPEND(&pool->constants, constant)) {
        return false;
    }
    uint32_t position = key_index_add(&pool->keys, key);
    pool->constants.count = pool->keys.count; /* a repeated key keeps its first value */
    return position != NO_POSITION;
}

static bool add_group(struct jfr_pool *pool, const struct jfr_type *type, struct jfr_cursor *body,
                      size_t max_count)
{
    uint64_t keys[GROUP_SIZE];
    struct jfr_constant constants[GROUP_SIZE];
    size_t count = 0;

    while (count < max_count && !body->failed) {
        keys[count] = jfr_cursor_integer(body);
        key_index_prefetch(&pool->keys, keys[count]);
        const uint8_t *start = body->next;
        jfr_skip_value(body, type);
        constants[count] = (struct jfr_constant){start, .size = (uint32_t)(body->next - start)};
        count += !body->failed;
    }
    for (size_t i = 0; i < count; i++) {
        if (!add_constant(pool, keys[i], constants[i])) {
            return false;
        }
    }
    return true;
}

static bool add_pool(struct jfr_pool *pool, const struct jfr_type *type, struct jfr_cursor *body)
{
    /* The count is not checked against the bytes left, so that the start of a cut-off pool is still
     * read. */
    uint64_t left = jfr_cursor_integer(body);
    size_t likely_count = jfr_cursor_left(body) / MIN_USUAL_SIZE;
    bool has_memory = key_index_reserve(&pool->keys, left < likely_count ? left : likely_count);

    while (has_memory && left > 0 && !body->failed) {
        size_t count = left < GROUP_SIZE ? left : GROUP_SIZE;
        has_memory = add_group(pool, type, body, count);
        left -= count;
    }
    return has_memory;
}

bool jfr_pools_add(struct jfr_pool *pools, const struct jfr_metadata *metadata,
                   struct jfr_cursor *body)
{
    const size_t leading_integers = 3; /* start time, duration, distance to the previous one */

    jfr_cursor_skip_integers(body, leading_integers);
    jfr_cursor_byte(body); /* why it was written */
    for (size_t left = jfr_cursor_count(body); left > 0 && !body->failed; left--) {
        const struct jfr_type *type = jfr_metadata_type_of_id(metadata, jfr_cursor_integer(body));
        if (!type) {
            jfr_cursor_fail(body);
        } else if (!add_pool(&pools[type->position], type, body)) {
            return false;
        }
    }
    return true;
}

void jfr_pool_release(struct jfr_pool *pool)
{
    key_index_release(&pool->keys);
    free(pool->constants.items);
    *pool = (struct jfr_pool){0};
}
