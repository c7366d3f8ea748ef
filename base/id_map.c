#include "base/id_map.h"

#include <stdlib.h>

bool id_map_set(struct id_map *map, uint64_t id, uint32_t value)
{
    if (id - 1 < map->dense.count) {
        map->dense.items[id - 1] = value;
        return true;
    }
    if (id - 1 == map->dense.count) {
        return ARRAY_APPEND(&map->dense, value);
    }
    uint32_t index = interner_add(&map->sparse_ids, &id, sizeof id);
    if (index < map->sparse.count) {
        map->sparse.items[index] = value;
        return true;
    }
    return index != NO_ID && ARRAY_APPEND(&map->sparse, value);
}

void id_map_release(struct id_map *map)
{
    free(map->dense.items);
    free(map->sparse.items);
    interner_release(&map->sparse_ids);
}
