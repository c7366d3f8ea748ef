#include "agent/footprint/glibc_blocks.h"

#include "agent/core/handler/fault.h"
#include "agent/footprint/pages.h"

/* HEAP_MAX_SIZE: every arena but the first is made of heaps that start at a multiple of this. */
#define HEAP_ALIGNMENT ((uintptr_t)64 << 20)
#define MAX_HEAP_HEADER_BYTES 64
#define IS_MMAPPED 2
/* Looking at a page costs a cache miss, so the search for a large block ends after this much. */
#define MAX_SEARCHED_BYTES ((uintptr_t)64 << 20)
/* Large blocks mostly follow each other, so the search starts with a short list of pages. */
#define FIRST_SEARCHED_BYTES (16 * PAGE_BYTES)

/* glibc's heap_info. */
struct heap_header {
    uintptr_t arena;
    uintptr_t previous;
    uintptr_t size;
    uintptr_t writable_size;
};

struct search {
    uintptr_t at, end;
    unsigned char pages[MAX_LISTED_PAGES]; /* from where `at` was at first */
    uintptr_t page_count;
    int64_t passed_resident_bytes;
    uintptr_t found_bytes; /* the length of what starts at `at`, or 0 */
    uintptr_t heap_size;   /* 0 if that is a large block */
};

static bool is_heap(uintptr_t at, struct heap_header header)
{
    /* An arena lies right after the header of its first heap. */
    uintptr_t arena_offset = header.arena % HEAP_ALIGNMENT;
    return arena_offset >= sizeof header && arena_offset <= MAX_HEAP_HEADER_BYTES &&
           (header.previous == 0) == (header.arena - arena_offset == at) &&
           header.previous % HEAP_ALIGNMENT == 0 && header.size > 0 &&
           header.size <= header.writable_size && header.writable_size <= HEAP_ALIGNMENT &&
           header.writable_size % PAGE_BYTES == 0;
}

static void look_at_page(struct search *search)
{
    uintptr_t room = search->end - search->at;
    if (search->at % HEAP_ALIGNMENT == 0) {
        struct heap_header heap = *(const volatile struct heap_header *)search->at;
        if (is_heap(search->at, heap)) {
            search->found_bytes = heap.writable_size < room ? heap.writable_size : room;
            search->heap_size = heap.size;
            return;
        }
    }
    struct chunk_header chunk = *(const volatile struct chunk_header *)search->at;
    uintptr_t size = chunk.size_and_flags - IS_MMAPPED;
    /* glibc 2.43 leaves the header out of the size. */
    size += size % PAGE_BYTES != 0 ? sizeof chunk : 0;
    if (chunk.previous_size == 0 && size % PAGE_BYTES == 0 && size <= room) {
        search->found_bytes = size;
    }
}

static void look_at_pages(void *argument)
{
    struct search *search = argument;
    for (uintptr_t i = 0; i < search->page_count; i++) {
        if (search->pages[i] & 1) {
            look_at_page(search);
            if (search->found_bytes > 0) {
                return;
            }
            search->passed_resident_bytes += (int64_t)PAGE_BYTES;
        }
        search->at += PAGE_BYTES;
    }
}

static uintptr_t smaller(uintptr_t first, uintptr_t second)
{
    return first < second ? first : second;
}

/* Moves `at` to the next header, or to the end. */
static void find_next(struct search *search)
{
    search->found_bytes = 0;
    search->heap_size = 0;
    for (uintptr_t start = search->at; search->at < search->end && search->found_bytes == 0;) {
        uintptr_t from = search->at;
        uintptr_t length = from == start ? FIRST_SEARCHED_BYTES : MAX_SEARCHED_BYTES;
        if (from - start >= MAX_SEARCHED_BYTES) {
            length = PAGE_BYTES;
            if (from % HEAP_ALIGNMENT != 0) {
                search->at = smaller(from - from % HEAP_ALIGNMENT + HEAP_ALIGNMENT, search->end);
                search->passed_resident_bytes += pages_resident_bytes(from, search->at);
                continue;
            }
        }
        search->page_count = pages_list(from, smaller(from + length, search->end), search->pages);
        if (!fault_guard(look_at_pages, search)) {
            search->at = from + search->page_count * PAGE_BYTES;
        }
    }
}

void glibc_blocks_add_arena(uintptr_t start, uintptr_t end, uintptr_t size,
                            struct glibc_blocks *blocks)
{
    struct arena_range range = {start, end};
    blocks->lacks_arenas |= !ARRAY_APPEND(&blocks->arenas, range);
    blocks->arena_bytes += (int64_t)size;
    blocks->arena_resident_bytes += pages_resident_bytes(start, end);
}

int64_t glibc_blocks_find(uintptr_t start, uintptr_t end, struct glibc_blocks *blocks)
{
    struct search search = {.at = start, .end = end};
    for (find_next(&search); search.found_bytes > 0; find_next(&search)) {
        uintptr_t found_end = search.at + search.found_bytes;
        if (search.heap_size > 0) {
            glibc_blocks_add_arena(search.at, found_end, search.heap_size, blocks);
        } else {
            blocks->large_resident_bytes += pages_resident_bytes(search.at, found_end);
        }
        search.at = found_end;
    }
    return search.passed_resident_bytes;
}
