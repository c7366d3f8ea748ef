/* From a file's ids to the model's. Ids that count up from 1 take no hashing. */
#ifndef BASE_ID_MAP_H
#define BASE_ID_MAP_H

#include "base/interner.h"

/* Starts zeroed. */
struct id_map {
    ARRAY(uint32_t) dense; /* by id - 1 */
    struct interner sparse_ids;
    ARRAY(uint32_t) sparse;
};

/* False if memory ran out. */
bool id_map_set(struct id_map *map, uint64_t id, uint32_t value);

/* NO_ID if the id was never set. */
static inline uint32_t id_map_get(const struct id_map *map, uint64_t id)
{
    if (id - 1 < map->dense.count) {
        return map->dense.items[id - 1];
    }
    uint32_t index = interner_find(&map->sparse_ids, &id, sizeof id);
    return index < map->sparse.count ? map->sparse.items[index] : NO_ID;
}

void id_map_release(struct id_map *map);

#endif
