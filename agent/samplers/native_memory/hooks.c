#include "agent/samplers/native_memory/hooks.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/samplers/native_memory/sample.h"

enum hook_index {
    HOOK_MALLOC,
    HOOK_CALLOC,
    HOOK_REALLOC,
    HOOK_FREE,
    HOOK_POSIX_MEMALIGN,
    HOOK_ALIGNED_ALLOC,
    HOOK_MEMALIGN,
    HOOK_VALLOC,
    HOOK_PVALLOC,
    HOOK_NEW,
    HOOK_NEW_ARRAY,
    HOOK_NEW_NOTHROW,
    HOOK_NEW_ARRAY_NOTHROW,
    HOOK_DELETE,
    HOOK_DELETE_ARRAY,
    HOOK_DELETE_SIZED,
    HOOK_DELETE_ARRAY_SIZED,
    HOOK_MMAP,
    HOOK_MMAP64,
    HOOK_MREMAP,
    HOOK_MUNMAP,
    HOOK_COUNT,
};

static struct hook hooks[HOOK_COUNT];
static size_t page_bytes;

#define ORIGINAL(index, replacement) ((__typeof__(&(replacement)))hooks[index].original)

static inline void *note(void *address, size_t size)
{
    if (address != NULL && __builtin_expect(sample_picks(size), false)) {
        sample_allocation(&(struct allocation){BLOCK_HEAP, address, size, 0});
    }
    return address;
}

/* Once the recording ends, the blocks stay as they are for its last snapshot. */
static inline void forget(void *address)
{
    if (blocks_may_hold(address) && sample_is_on) {
        blocks_free(address);
    }
}

#define ALLOCATING_HOOK(name, index, size, parameters, ...)                                        \
    static void *name parameters                                                                   \
    {                                                                                              \
        return note(ORIGINAL(index, name)(__VA_ARGS__), size);                                     \
    }

ALLOCATING_HOOK(on_malloc, HOOK_MALLOC, size, (size_t size), size)
ALLOCATING_HOOK(on_calloc, HOOK_CALLOC, (count * size), (size_t count, size_t size), count, size)
ALLOCATING_HOOK(on_aligned_alloc, HOOK_ALIGNED_ALLOC, size, (size_t unit, size_t size), unit, size)
ALLOCATING_HOOK(on_memalign, HOOK_MEMALIGN, size, (size_t unit, size_t size), unit, size)
ALLOCATING_HOOK(on_valloc, HOOK_VALLOC, size, (size_t size), size)
ALLOCATING_HOOK(on_pvalloc, HOOK_PVALLOC, size, (size_t size), size)
ALLOCATING_HOOK(on_new, HOOK_NEW, size, (size_t size), size)
ALLOCATING_HOOK(on_new_array, HOOK_NEW_ARRAY, size, (size_t size), size)
ALLOCATING_HOOK(on_new_nothrow, HOOK_NEW_NOTHROW, size, (size_t size, void *tag), size, tag)
ALLOCATING_HOOK(on_new_array_nothrow, HOOK_NEW_ARRAY_NOTHROW, size, (size_t size, void *tag), size,
                tag)

#define FREEING_HOOK(name, index, parameters, ...)                                                 \
    static void name parameters                                                                    \
    {                                                                                              \
        forget(address);                                                                           \
        ORIGINAL(index, name)(__VA_ARGS__);                                                        \
    }

FREEING_HOOK(on_free, HOOK_FREE, (void *address), address)
FREEING_HOOK(on_delete, HOOK_DELETE, (void *address), address)
FREEING_HOOK(on_delete_array, HOOK_DELETE_ARRAY, (void *address), address)
FREEING_HOOK(on_delete_sized, HOOK_DELETE_SIZED, (void *address, size_t size), address, size)
FREEING_HOOK(on_delete_array_sized, HOOK_DELETE_ARRAY_SIZED, (void *address, size_t size), address,
             size)

static void *on_realloc(void *address, size_t size)
{
    forget(address);
    return note(ORIGINAL(HOOK_REALLOC, on_realloc)(address, size), size);
}

static int on_posix_memalign(void **address, size_t unit, size_t size)
{
    int error = ORIGINAL(HOOK_POSIX_MEMALIGN, on_posix_memalign)(address, unit, size);
    note(error == 0 ? *address : NULL, size);
    return error;
}

static size_t whole_pages(size_t size)
{
    return (size + page_bytes - 1) / page_bytes * page_bytes;
}

static uint64_t forget_mapping(void *address, size_t size)
{
    return sample_is_on ? blocks_unmap(address, whole_pages(size)) : 0;
}

/* Address space that cannot be written to is only reserved, and takes no memory. */
static void *on_mmap(void *wanted, size_t size, int protection, int flags, int file, off_t offset)
{
    void *address = ORIGINAL(HOOK_MMAP, on_mmap)(wanted, size, protection, flags, file, offset);
    if (address == MAP_FAILED) {
        return address;
    }
    /* It replaces what was there, or what was unmapped in a way that we do not see. */
    forget_mapping(address, size);
    if ((flags & MAP_ANONYMOUS) != 0 && (protection & PROT_WRITE) != 0) {
        sample_allocation(&(struct allocation){BLOCK_MAPPING, address, whole_pages(size), 0});
    }
    return address;
}

/*
 * Nothing tells whether a mapping is anonymous, so only one that was sampled is followed. A caller
 * may leave out `wanted`, which is then passed on unread.
 */
static void *on_mremap(void *old_address, size_t old_size, size_t size, int flags, void *wanted)
{
    uint64_t count = forget_mapping(old_address, old_size);
    void *address = ORIGINAL(HOOK_MREMAP, mremap)(old_address, old_size, size, flags, wanted);
    bool is_done = address != MAP_FAILED;
    if (is_done) {
        forget_mapping(address, size);
    }
    if (count > 0) {
        sample_allocation(&(struct allocation){BLOCK_MAPPING, is_done ? address : old_address,
                                               whole_pages(is_done ? size : old_size), count});
    }
    return address;
}

static int on_munmap(void *address, size_t size)
{
    forget_mapping(address, size);
    return ORIGINAL(HOOK_MUNMAP, on_munmap)(address, size);
}

#define HOOK(name, family, replacement)                                                            \
    {                                                                                              \
        name, family, (void *)(replacement), NULL                                                  \
    }

static struct hook hooks[HOOK_COUNT] = {
    [HOOK_MALLOC] = HOOK("malloc", FAMILY_MALLOC, on_malloc),
    [HOOK_CALLOC] = HOOK("calloc", FAMILY_MALLOC, on_calloc),
    [HOOK_REALLOC] = HOOK("realloc", FAMILY_MALLOC, on_realloc),
    [HOOK_FREE] = HOOK("free", FAMILY_MALLOC, on_free),
    [HOOK_POSIX_MEMALIGN] = HOOK("posix_memalign", FAMILY_MALLOC, on_posix_memalign),
    [HOOK_ALIGNED_ALLOC] = HOOK("aligned_alloc", FAMILY_MALLOC, on_aligned_alloc),
    [HOOK_MEMALIGN] = HOOK("memalign", FAMILY_MALLOC, on_memalign),
    [HOOK_VALLOC] = HOOK("valloc", FAMILY_MALLOC, on_valloc),
    [HOOK_PVALLOC] = HOOK("pvalloc", FAMILY_MALLOC, on_pvalloc),
    [HOOK_NEW] = HOOK("_Znwm", FAMILY_NEW, on_new),
    [HOOK_NEW_ARRAY] = HOOK("_Znam", FAMILY_NEW, on_new_array),
    [HOOK_NEW_NOTHROW] = HOOK("_ZnwmRKSt9nothrow_t", FAMILY_NEW, on_new_nothrow),
    [HOOK_NEW_ARRAY_NOTHROW] = HOOK("_ZnamRKSt9nothrow_t", FAMILY_NEW, on_new_array_nothrow),
    [HOOK_DELETE] = HOOK("_ZdlPv", FAMILY_NEW, on_delete),
    [HOOK_DELETE_ARRAY] = HOOK("_ZdaPv", FAMILY_NEW, on_delete_array),
    [HOOK_DELETE_SIZED] = HOOK("_ZdlPvm", FAMILY_NEW, on_delete_sized),
    [HOOK_DELETE_ARRAY_SIZED] = HOOK("_ZdaPvm", FAMILY_NEW, on_delete_array_sized),
    [HOOK_MMAP] = HOOK("mmap", FAMILY_MMAP, on_mmap),
    [HOOK_MMAP64] = HOOK("mmap64", FAMILY_MMAP, on_mmap),
    [HOOK_MREMAP] = HOOK("mremap", FAMILY_MMAP, on_mremap),
    [HOOK_MUNMAP] = HOOK("munmap", FAMILY_MMAP, on_munmap),
};

static const void *library_of(const void *function)
{
    Dl_info found;
    return dladdr(function, &found) != 0 ? found.dli_fbase : NULL;
}

/* The usual operators of C++ call malloc and free. Those of jemalloc and tcmalloc do not. */
void hooks_prepare(void)
{
    if (page_bytes != 0) {
        return;
    }
    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    const void *allocator = library_of(dlsym(RTLD_DEFAULT, "malloc"));
    for (int i = 0; i < HOOK_COUNT; i++) {
        void *original = dlsym(RTLD_DEFAULT, hooks[i].name);
        bool is_seen_anyway = hooks[i].family == FAMILY_NEW && library_of(original) != allocator;
        hooks[i].original = is_seen_anyway ? NULL : original;
    }
}

const struct hook *hooks_find(const char *name)
{
    for (int i = 0; i < HOOK_COUNT; i++) {
        if (name[0] == hooks[i].name[0] && strcmp(name, hooks[i].name) == 0) {
            return hooks[i].original != NULL ? &hooks[i] : NULL;
        }
    }
    return NULL;
}
