/*
 * The sampled blocks of native memory that are not freed yet. Any thread may call these functions
 * at any time: they take no lock and allocate nothing. The writer keeps what else is known of a
 * block, by its handle.
 */
#ifndef AGENT_SAMPLERS_NATIVE_MEMORY_BLOCKS_H
#define AGENT_SAMPLERS_NATIVE_MEMORY_BLOCKS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BLOCK_WAYS 16
#define MAX_BLOCK_BUCKETS 2048
#define BLOCK_HASH UINT64_C(0x9E3779B97F4A7C15)

enum block_source {
    BLOCK_HEAP,    /* from malloc and its family */
    BLOCK_MAPPING, /* from mmap; it can be freed in parts */
};

/* A serial of 0 stands for no block. */
struct block_handle {
    uint32_t index; /* below blocks_capacity() */
    uint32_t serial;
};

/* For blocks_may_hold. A bit is set for each way of a bucket that is in use. */
extern _Atomic uint16_t block_buckets[MAX_BLOCK_BUCKETS];
extern _Atomic size_t block_bucket_mask;

static inline size_t block_bucket_of(const void *address)
{
    return ((uintptr_t)address * BLOCK_HASH >> 48) &
           atomic_load_explicit(&block_bucket_mask, memory_order_relaxed);
}

/* The quick test that every call of `free` makes. */
static inline bool blocks_may_hold(const void *address)
{
    return atomic_load_explicit(&block_buckets[block_bucket_of(address)], memory_order_relaxed) !=
           0;
}

/* Forgets all blocks, and makes room for about `count`, or as many as there can be. */
void blocks_reset(size_t count);

size_t blocks_capacity(void);

size_t blocks_memory_bytes(void);

/* How often the sampling interval must double, so that the table never fills. */
int blocks_pressure(enum block_source source);

/* `count` is the number of blocks that this one stands for. Gives no block if there is no room. */
struct block_handle blocks_add(enum block_source source, const void *address, size_t size,
                               uint64_t count);

/* Call these before the memory is really freed, as another thread may get it next. */
void blocks_free(const void *address);

/* Returns the `count` of a mapping that lost a part, or 0. */
uint64_t blocks_unmap(const void *address, size_t size);

/* The share of a block that is still in use: 0 once it is freed. */
double blocks_share_in_use(struct block_handle handle);

#endif
