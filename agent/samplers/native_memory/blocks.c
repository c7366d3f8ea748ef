#include "agent/samplers/native_memory/blocks.h"

#define MIN_BUCKETS 64
#define MAX_HEAP_BLOCKS (MAX_BLOCK_BUCKETS * BLOCK_WAYS)
#define MAX_MAPPINGS MAX_BLOCK_BUCKETS
#define MAPPING_PARTS 64
/*
 * The interval doubles with each 32nd of a table that fills, after the first few. Those are fewer
 * for the heap, where a bucket can be full long before the table is.
 */
#define PRESSURE_STEPS 32
#define FREE_HEAP_STEPS 3
#define FREE_MAPPING_STEPS 7

struct mapping {
    _Atomic uintptr_t start; /* 0 while the entry is free */
    _Atomic size_t size;
    _Atomic uint64_t parts; /* a bit for each 64th whose middle is still mapped */
    _Atomic uint64_t count;
};

_Atomic uint16_t block_buckets[MAX_BLOCK_BUCKETS];
_Atomic size_t block_bucket_mask;

static _Alignas(64) _Atomic uintptr_t addresses[MAX_HEAP_BLOCKS];
static struct mapping mappings[MAX_MAPPINGS];
/* How often each entry was freed. Those of mappings follow those of the heap. */
static _Atomic uint32_t frees[MAX_HEAP_BLOCKS + MAX_MAPPINGS];
static _Atomic int counts[BLOCK_MAPPING + 1];
static _Atomic size_t mapping_limit; /* entries from this one on were never used */

static size_t capacity_of(enum block_source source)
{
    size_t buckets = block_bucket_mask + 1;
    return source == BLOCK_HEAP ? buckets * BLOCK_WAYS : buckets;
}

size_t blocks_capacity(void)
{
    return capacity_of(BLOCK_HEAP) + capacity_of(BLOCK_MAPPING);
}

size_t blocks_memory_bytes(void)
{
    return capacity_of(BLOCK_HEAP) * sizeof *addresses +
           capacity_of(BLOCK_MAPPING) * sizeof *mappings + blocks_capacity() * sizeof *frees;
}

void blocks_reset(size_t count)
{
    for (size_t i = 0; i < capacity_of(BLOCK_HEAP); i++) {
        block_buckets[i / BLOCK_WAYS] = 0;
        addresses[i] = 0;
    }
    for (size_t i = 0; i < mapping_limit; i++) {
        mappings[i].parts = 0;
        mappings[i].start = 0;
    }
    mapping_limit = 0;
    counts[BLOCK_HEAP] = 0;
    counts[BLOCK_MAPPING] = 0;
    size_t buckets = MIN_BUCKETS;
    while (buckets < MAX_BLOCK_BUCKETS && 2 * buckets * BLOCK_WAYS <= count) {
        buckets *= 2;
    }
    block_bucket_mask = buckets - 1;
}

int blocks_pressure(enum block_source source)
{
    int steps = counts[source] * PRESSURE_STEPS / (int)capacity_of(source);
    int free_steps = source == BLOCK_HEAP ? FREE_HEAP_STEPS : FREE_MAPPING_STEPS;
    return steps > free_steps ? steps - free_steps : 0;
}

/* A serial is odd, and so never 0. */
static struct block_handle handle_of(size_t index)
{
    return (struct block_handle){(uint32_t)index, 2 * frees[index] + 1};
}

static struct block_handle add_to_heap(const void *address)
{
    /* The address is still listed if it was freed in a way that we do not see. */
    blocks_free(address);
    size_t bucket = block_bucket_of(address);
    for (size_t way = 0; way < BLOCK_WAYS; way++) {
        size_t index = bucket * BLOCK_WAYS + way;
        if (atomic_compare_exchange_strong(&addresses[index], &(uintptr_t){0},
                                           (uintptr_t)address)) {
            block_buckets[bucket] |= (uint16_t)(1U << way);
            return handle_of(index);
        }
    }
    return (struct block_handle){0};
}

static struct block_handle add_mapping(const void *address, size_t size, uint64_t count)
{
    for (size_t i = 0; i < capacity_of(BLOCK_MAPPING); i++) {
        struct mapping *mapping = &mappings[i];
        if (mapping->start != 0 ||
            !atomic_compare_exchange_strong(&mapping->start, &(uintptr_t){0}, (uintptr_t)address)) {
            continue;
        }
        mapping->size = size;
        mapping->count = count;
        mapping->parts = UINT64_MAX;
        size_t limit = mapping_limit;
        while (limit <= i && !atomic_compare_exchange_weak(&mapping_limit, &limit, i + 1)) {
        }
        return handle_of(capacity_of(BLOCK_HEAP) + i);
    }
    return (struct block_handle){0};
}

struct block_handle blocks_add(enum block_source source, const void *address, size_t size,
                               uint64_t count)
{
    struct block_handle handle =
        source == BLOCK_HEAP ? add_to_heap(address) : add_mapping(address, size, count);
    counts[source] += handle.serial != 0;
    return handle;
}

void blocks_free(const void *address)
{
    size_t bucket = block_bucket_of(address);
    for (unsigned ways = block_buckets[bucket]; ways != 0; ways &= ways - 1) {
        int way = __builtin_ctz(ways);
        size_t index = bucket * BLOCK_WAYS + (size_t)way;
        if (address != NULL && addresses[index] == (uintptr_t)address) {
            block_buckets[bucket] &= (uint16_t) ~(1U << way);
            frees[index]++;
            addresses[index] = 0;
            counts[BLOCK_HEAP]--;
            return;
        }
    }
}

/* The parts of a mapping whose middles lie before `address`. */
static uint64_t parts_before(uintptr_t start, size_t size, uintptr_t address)
{
    if (address >= start + size) {
        return UINT64_MAX;
    }
    size_t count = address > start ? ((address - start) * MAPPING_PARTS + size / 2) / size : 0;
    return count < MAPPING_PARTS ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

uint64_t blocks_unmap(const void *address, size_t size)
{
    uint64_t count = 0;
    for (size_t i = 0, limit = mapping_limit; i < limit; i++) {
        struct mapping *mapping = &mappings[i];
        /* While it has parts, its other fields are whole. */
        if (mapping->parts == 0) {
            continue;
        }
        uint32_t frees_before = frees[capacity_of(BLOCK_HEAP) + i];
        uintptr_t start = mapping->start;
        size_t whole = mapping->size;
        uint64_t gone = parts_before(start, whole, (uintptr_t)address + size) &
                        ~parts_before(start, whole, (uintptr_t)address);
        if (gone == 0 || start == 0 || (mapping->parts & gone) == 0 ||
            frees_before != frees[capacity_of(BLOCK_HEAP) + i]) {
            continue;
        }
        count = mapping->count;
        uint64_t had = atomic_fetch_and(&mapping->parts, ~gone);
        if (had != 0 && (had & ~gone) == 0) {
            frees[capacity_of(BLOCK_HEAP) + i]++;
            mapping->start = 0;
            counts[BLOCK_MAPPING]--;
        }
    }
    return count;
}

double blocks_share_in_use(struct block_handle handle)
{
    size_t heap_capacity = capacity_of(BLOCK_HEAP);
    uint64_t parts =
        handle.index < heap_capacity ? UINT64_MAX : mappings[handle.index - heap_capacity].parts;
    return handle_of(handle.index).serial == handle.serial
               ? __builtin_popcountll(parts) / (double)MAPPING_PARTS
               : 0;
}
