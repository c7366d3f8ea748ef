/* Large blocks of memory in pages of 2 MiB, where Linux gives those only to programs that ask. */
#ifndef BASE_LARGE_PAGES_H
#define BASE_LARGE_PAGES_H

#include <stddef.h>

#define LARGE_PAGES_MIN_SIZE ((size_t)4 << 20)

/*
 * Asks for large pages for a block of `size` bytes from malloc, unless it is small or NULL. Faults
 * on small pages and misses of the TLB are a third of the time of reading a large input.
 */
void large_pages_advise(void *block, size_t size);

#endif
