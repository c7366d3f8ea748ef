/* Asks the kernel which pages of this process are resident. Ranges start and end on a page. */
#ifndef AGENT_FOOTPRINT_PAGES_H
#define AGENT_FOOTPRINT_PAGES_H

#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

/* A kernel for aarch64 has pages of 4, 16 or 64 KiB. */
#define PAGE_BYTES ((uintptr_t)getpagesize())
#define MAX_LISTED_PAGES 4096

static inline uintptr_t page_above(uintptr_t address)
{
    return (address + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
}

/* False under an emulator that gives the process larger pages than the kernel counts in. */
bool pages_can_be_listed(void);

/*
 * For anonymous memory: sets the lowest bit of a byte for each resident page. Returns how many
 * pages from `start` it has listed. Those of a range that was unmapped meanwhile are not resident.
 */
uintptr_t pages_list(uintptr_t start, uintptr_t end, unsigned char pages[MAX_LISTED_PAGES]);

/* For anonymous memory. Of a mapped file it would count all that the page cache has. */
int64_t pages_resident_bytes(uintptr_t start, uintptr_t end);

struct file_pages {
    int64_t shared_bytes; /* with the page cache */
    int64_t copied_bytes; /* as they were written to */
};

/* For a mapped file: adds its resident pages to `sum`. `pagemap` is /proc/self/pagemap. */
bool pages_add_of_file(int pagemap, uintptr_t start, uintptr_t end, struct file_pages *sum);

#endif
