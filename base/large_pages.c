#include "base/large_pages.h"

#ifdef __linux__
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

void large_pages_advise(void *block, size_t size)
{
    if (!block || size < LARGE_PAGES_MIN_SIZE) {
        return;
    }
#ifdef __linux__
    /* Advice on a part of a mapping would split it, and realloc could then only copy it. */
    size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - into_page, into_page + malloc_usable_size(block), MADV_HUGEPAGE);
#endif
}
