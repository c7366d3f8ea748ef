#include "agent/footprint/pages.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_KERNEL_PAGES_PER_PAGE 64
#define PAGEMAP_ENTRIES 512
#define PAGEMAP_PRESENT (UINT64_C(1) << 63)
#define PAGEMAP_FILE (UINT64_C(1) << 61)

bool pages_can_be_listed(void)
{
    const unsigned char unwritten = 0xff;
    unsigned char pages[MAX_KERNEL_PAGES_PER_PAGE] = {0, unwritten};
    uintptr_t own_page = (uintptr_t)pages - (uintptr_t)pages % PAGE_BYTES;
    mincore((void *)own_page, PAGE_BYTES, pages);
    return pages[1] == unwritten;
}

uintptr_t pages_list(uintptr_t start, uintptr_t end, unsigned char pages[MAX_LISTED_PAGES])
{
    uintptr_t count = (end - start) / PAGE_BYTES;
    count = count < MAX_LISTED_PAGES ? count : MAX_LISTED_PAGES;
    if (mincore((void *)start, count * PAGE_BYTES, pages) != 0) {
        memset(pages, 0, count);
    }
    return count;
}

int64_t pages_resident_bytes(uintptr_t start, uintptr_t end)
{
    const uint64_t lowest_bits = UINT64_C(0x0101010101010101);
    uint64_t resident = 0;
    while (start < end) {
        uint64_t words[MAX_LISTED_PAGES / sizeof(uint64_t) + 1];
        uintptr_t count = pages_list(start, end, (unsigned char *)words);
        memset((char *)words + count, 0, sizeof(uint64_t));
        for (uintptr_t i = 0; i * sizeof(uint64_t) < count; i++) {
            /* The product has the sum of the eight bytes in its highest. */
            resident += (words[i] & lowest_bits) * lowest_bits >> 56;
        }
        start += count * PAGE_BYTES;
    }
    return (int64_t)(resident * PAGE_BYTES);
}

bool pages_add_of_file(int pagemap, uintptr_t start, uintptr_t end, struct file_pages *sum)
{
    for (uintptr_t page = start / PAGE_BYTES; page < end / PAGE_BYTES; page += PAGEMAP_ENTRIES) {
        uint64_t entries[PAGEMAP_ENTRIES];
        size_t left = end / PAGE_BYTES - page;
        size_t count = left < PAGEMAP_ENTRIES ? left : PAGEMAP_ENTRIES;
        size_t size = count * sizeof entries[0];
        if (pread(pagemap, entries, size, (off_t)(page * sizeof entries[0])) != (ssize_t)size) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            int64_t *bytes = entries[i] & PAGEMAP_FILE ? &sum->shared_bytes : &sum->copied_bytes;
            *bytes += entries[i] & PAGEMAP_PRESENT ? (int64_t)PAGE_BYTES : 0;
        }
    }
    return true;
}
