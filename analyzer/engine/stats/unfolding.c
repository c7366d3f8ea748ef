#include "analyzer/engine/stats/unfolding.h"

#include <stdlib.h>
#include <string.h>

#define FNV_PRIME 16777619U

uint32_t path_key(uint32_t parent_key, const char *name)
{
    uint32_t key = (parent_key ^ '\n') * FNV_PRIME;
    for (; *name; name++) {
        key = (key ^ (unsigned char)*name) * FNV_PRIME;
    }
    return key;
}

bool unfolding_opens(const struct unfolding *unfolding, uint32_t key)
{
    for (size_t i = 0; i < unfolding->open.count; i++) {
        if (strtoul(unfolding->open.items[i], NULL, 10) == key) {
            return true;
        }
    }
    return false;
}

bool unfolding_finds(const struct unfolding *unfolding, const char *name)
{
    return unfolding->search && strcasestr(name, unfolding->search);
}
