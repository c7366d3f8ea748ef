#include "jfr/pool.h"

#include <stdlib.h>

#include "jfr/skip.h"

#define FIRST_CAPACITY 8

static bool add_constant(struct jfr_pool *pool, uint64_t key, struct jfr_constant constant)
{
    size_t count = pool->keys.count;

    if (count == pool->capacity) {
        size_t capacity = count ? count * 2 : FIRST_CAPACITY;
        struct jfr_constant *constants = realloc(pool->constants, capacity * sizeof(*constants));
        if (!constants) {
            return false;
        }
        pool->constants = constants;
        pool->capacity = capacity;
    }
    pool->constants[count] = constant;
    return key_index_add(&pool->keys, key) != NO_POSITION;
}

static bool add_pool(struct jfr_pool *pool, const struct jfr_type *type, struct jfr_cursor *body)
{
    /* The count is not held against the bytes left: a pool that is cut off still has a start. */
    for (uint64_t left = jfr_cursor_integer(body); left > 0; left--) {
        uint64_t key = jfr_cursor_integer(body);
        const uint8_t *start = body->next;
        jfr_skip_value(body, type);
        if (body->failed) {
            break;
        }
        struct jfr_constant constant = {.bytes = start, .size = (uint32_t)(body->next - start)};
        if (!add_constant(pool, key, constant)) {
            return false;
        }
    }
    return true;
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

void jfr_pool_free(struct jfr_pool *pool)
{
    key_index_release(&pool->keys);
    free(pool->constants);
    *pool = (struct jfr_pool){0};
}
