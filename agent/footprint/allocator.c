#include "agent/footprint/allocator.h"

#include <dlfcn.h>
#include <stddef.h>

#include "agent/core/handler/clock.h"
#include "agent/footprint/free_chunks.h"
#include "agent/footprint/pace.h"

#define MALLINFO_FIELDS 10
#define MALLINFO_FREE_FIELD 8 /* fordblks */
/* A walk of the free lists that took this long has held up the application, and is the last. */
#define MAX_WALK_NS (50 * NS_PER_MILLISECOND)
/* Each is a cache miss of up to half a microsecond, so a million would lock an arena for too long.
 */
#define MAX_WALKED_CHUNKS 50000

/* Declared here, as glibc has had mallinfo2 only since 2.33, and deprecates mallinfo. */
struct wide_mallinfo {
    size_t fields[MALLINFO_FIELDS];
};

struct narrow_mallinfo {
    unsigned fields[MALLINFO_FIELDS];
};

static struct wide_mallinfo (*wide_mallinfo)(void);
static struct narrow_mallinfo (*narrow_mallinfo)(void);
static int (*mallctl)(const char *name, void *old, size_t *old_size, void *new, size_t new_size);
static int (*tcmalloc_property)(const char *name, size_t *value);

/* The function of that name, if it is in the library whose malloc the process uses. */
static void *find_beside_malloc(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    Dl_info found;
    Dl_info allocator;
    bool is_beside = function != NULL && dladdr(function, &found) != 0 &&
                     dladdr(dlsym(RTLD_DEFAULT, "malloc"), &allocator) != 0 &&
                     found.dli_fbase == allocator.dli_fbase;
    return is_beside ? function : NULL;
}

enum allocator allocator_find(void)
{
    if (find_beside_malloc("gnu_get_libc_version") != NULL) {
        wide_mallinfo = find_beside_malloc("mallinfo2");
        narrow_mallinfo = find_beside_malloc("mallinfo");
        return ALLOCATOR_GLIBC;
    }
    mallctl = find_beside_malloc("mallctl");
    tcmalloc_property = find_beside_malloc("MallocExtension_GetNumericProperty");
    dlerror();
    return mallctl != NULL             ? ALLOCATOR_JEMALLOC
           : tcmalloc_property != NULL ? ALLOCATOR_TCMALLOC
                                       : ALLOCATOR_UNKNOWN;
}

/* The older function's count wraps around at 4 GiB. */
static int64_t walk_free_lists(void)
{
    if (wide_mallinfo != NULL) {
        return (int64_t)wide_mallinfo().fields[MALLINFO_FREE_FIELD];
    }
    return narrow_mallinfo != NULL ? (int64_t)narrow_mallinfo().fields[MALLINFO_FREE_FIELD] : -1;
}

int64_t allocator_glibc_free_bytes(const struct glibc_blocks *blocks, int64_t now_ns,
                                   int64_t *age_ns)
{
    static struct pace pace = {.divisor = 2000, .burst_ns = 5 * NS_PER_MILLISECOND};
    static int64_t free_bytes = -1;
    static int64_t read_ns;
    static int64_t walk_ns;
    if (walk_ns < MAX_WALK_NS && pace_allows(&pace, now_ns)) {
        int64_t start_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
        if (free_chunks_estimate(blocks) <= MAX_WALKED_CHUNKS) {
            int64_t before_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
            free_bytes = walk_free_lists();
            walk_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) - before_ns;
            read_ns = now_ns;
        }
        pace_spend(&pace, now_ns, clock_read(CLOCK_THREAD_CPUTIME_ID) - start_ns);
    }
    *age_ns = free_bytes >= 0 ? now_ns - read_ns : 0;
    return free_bytes;
}

static int64_t read_statistic(const char *name)
{
    size_t value = 0;
    size_t size = sizeof value;
    bool is_read = mallctl != NULL ? mallctl(name, &value, &size, NULL, 0) == 0
                                   : tcmalloc_property(name, &value) != 0;
    return is_read ? (int64_t)value : -1;
}

bool allocator_read_totals(int64_t *used_bytes, int64_t *held_bytes)
{
    if (mallctl != NULL) {
        /* jemalloc's statistics stand still until the epoch is written. */
        uint64_t epoch = 1;
        mallctl("epoch", NULL, NULL, &epoch, sizeof epoch);
        *used_bytes = read_statistic("stats.allocated");
        *held_bytes = read_statistic("stats.resident");
    } else if (tcmalloc_property != NULL) {
        *used_bytes = read_statistic("generic.current_allocated_bytes");
        *held_bytes = read_statistic("generic.heap_size") -
                      read_statistic("tcmalloc.pageheap_unmapped_bytes");
    } else {
        return false;
    }
    return *used_bytes >= 0 && *held_bytes > 0;
}
