#include "agent/footprint/free_chunks.h"

#include "agent/core/handler/fault.h"
#include "agent/footprint/pages.h"

#define PREV_INUSE 1
#define NON_MAIN_ARENA 4
#define CHUNK_ALIGNMENT 16
#define MIN_CHUNK_BYTES 32
/* One page of this many is looked at. It is prime, so as to follow no pattern of the blocks. */
#define PAGES_PER_SAMPLE 509

struct page_sample {
    uintptr_t page, arena_end;
    int64_t free_chunks;
};

/* The chunk after a free one repeats its size, and says that it is not in use. */
static bool is_free_chunk(uintptr_t at, uintptr_t arena_end)
{
    uintptr_t word = ((const volatile struct chunk_header *)at)->size_and_flags;
    uintptr_t size = (word & ~(uintptr_t)NON_MAIN_ARENA) - PREV_INUSE;
    if (size % CHUNK_ALIGNMENT != 0 || size < MIN_CHUNK_BYTES || size >= arena_end - at) {
        return false;
    }
    /* Reading a page that is not resident would bring it in. */
    uintptr_t next_page = (at + size) - (at + size) % PAGE_BYTES;
    if (next_page > at && pages_resident_bytes(next_page, next_page + PAGE_BYTES) == 0) {
        return false;
    }
    struct chunk_header next = *(const volatile struct chunk_header *)(at + size);
    return next.previous_size == size && (next.size_and_flags & PREV_INUSE) == 0;
}

static void count_free_chunks(void *argument)
{
    struct page_sample *sample = argument;
    for (uintptr_t at = sample->page; at < sample->page + PAGE_BYTES; at += CHUNK_ALIGNMENT) {
        sample->free_chunks += is_free_chunk(at, sample->arena_end);
    }
}

int64_t free_chunks_estimate(const struct glibc_blocks *blocks)
{
    const uintptr_t step = PAGES_PER_SAMPLE * PAGE_BYTES;
    struct page_sample sample = {.free_chunks = 0};
    for (size_t i = 0; i < blocks->arenas.count; i++) {
        struct arena_range arena = blocks->arenas.items[i];
        sample.arena_end = arena.end;
        for (sample.page = page_above(arena.start + step / 2); sample.page < arena.end;
             sample.page += step) {
            if (pages_resident_bytes(sample.page, sample.page + PAGE_BYTES) > 0) {
                fault_guard(count_free_chunks, &sample);
            }
        }
    }
    return blocks->lacks_arenas ? INT64_MAX : sample.free_chunks * PAGES_PER_SAMPLE;
}
