/* Reduces each entry of a class's constant pool to a hash of what it means. The hashes depend
 * neither on the order of the pool nor on the numbers of lambdas and anonymous classes. */
#ifndef AGENT_WRITER_CONSTANT_POOL_H
#define AGENT_WRITER_CONSTANT_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These stand in for the hashes of the two methods that the request hooks call. */
enum {
    CONSTANT_HOOK_ENTER = 1,
    CONSTANT_HOOK_EXIT = 2,
};

struct constants {
    uint32_t *hashes; /* by index */
    size_t count;
    uintptr_t loaded; /* if not 0, the JVM's pool, from which hashes of 0 are filled in as needed */
};

static inline uint32_t hash_step(uint32_t hash, uint32_t value)
{
    hash = (hash ^ value) * 0x9E3779B1U + 0x7F4A7C15U;
    return hash ^ hash >> 15;
}

/* `bytes` has the entries 1 to count - 1, as in a class file. `hashes` and `scratch` each have room
 * for `count` items. False if the pool is malformed, or has an unknown kind of entry. */
bool constant_pool_hash(const uint8_t *bytes, size_t size, size_t count, uint32_t *hashes,
                        uint32_t *scratch);

/* Whether `hashes` has the entry at `index`, once this has filled it in if need be. */
bool constants_have(const struct constants *constants, size_t index);

#endif
