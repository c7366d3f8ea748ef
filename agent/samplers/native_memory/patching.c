#include "agent/samplers/native_memory/patching.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/core/log.h"
#include "agent/hotspot/vm_tables.h"
#include "agent/native/relocations.h"
#include "agent/samplers/native_memory/hooks.h"
#include "base/array.h"

/* musl lacks it, and must be able to load the agent for the agent to say that it needs glibc. */
#pragma weak gnu_get_libc_version

#define ALL_FAMILIES ((1U << FAMILY_COUNT) - 1)

struct range {
    uintptr_t start, end;
};

struct library {
    char *name;
    uintptr_t base;
    struct range whole;
    struct range data;
    struct range sealed; /* the pages of its data that the loader has made read-only */
    unsigned families;   /* a bit for each that is hooked in it */
    unsigned foreign;    /* the same, for those in which it uses other functions than the process */
};

typedef ARRAY(struct library) library_array;

/* Only the agent's own threads wait for it, and no hook of an allocation takes it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_on;
static _Atomic unsigned long long loads_patched;
static unsigned long long loads_checked;

static bool contains(struct range range, const void *address)
{
    return (uintptr_t)address >= range.start && (uintptr_t)address < range.end;
}

static void extend(struct range *range, uintptr_t start, uintptr_t end)
{
    range->start = range->end == 0 ? start : range->start;
    range->end = end;
}

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
}

static int list_library(struct dl_phdr_info *info, size_t size, void *libraries)
{
    (void)size;
    struct library library = {.name = strdup(info->dlpi_name), .base = info->dlpi_addr};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        uintptr_t end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD) {
            extend(&library.whole, start, end);
        }
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W) != 0) {
            extend(&library.data, start, end);
        }
        if (segment->p_type == PT_GNU_RELRO) {
            library.sealed = (struct range){page_of(start), page_of(end)};
        }
    }
    if (library.name == NULL || !ARRAY_APPEND((library_array *)libraries, library)) {
        free(library.name);
    }
    return 0;
}

static int read_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

static unsigned long long load_count(void)
{
    unsigned long long count = 0;
    dl_iterate_phdr(read_load_count, &count);
    return count;
}

/*
 * What the loader, the agent and libunwind allocate could come from inside a walk. An allocator's
 * own calls would count its memory twice, and so would the JVM's mappings, which are its heap and
 * the like.
 */
static unsigned families_to_hook(const struct library *library)
{
    const struct hook *malloc_hook = hooks_find("malloc");
    bool is_allocator = contains(library->whole, malloc_hook->original) &&
                        !contains(library->whole, (void *)gnu_get_libc_version);
    if (is_allocator || contains(library->whole, malloc_hook->replacement) ||
        contains(library->whole, (void *)getauxval(AT_BASE)) ||
        strstr(basename(library->name), "libunwind") != NULL) {
        return 0;
    }
    bool is_jvm = contains(library->whole, vm_export("JNI_CreateJavaVM"));
    return ALL_FAMILIES & ~(is_jvm ? 1U << FAMILY_MMAP : 0);
}

static bool is_unbound(const struct library *library, const struct relocation *relocation)
{
    void *target = *relocation->place;
    return relocation->may_be_lazy && contains(library->whole, target) &&
           target != relocation->own_definition;
}

/* The calls that such a library has yet to bind may go to its other allocator too. */
static void find_other_allocator(const struct relocation *relocation, void *context)
{
    struct library *library = context;
    const struct hook *hook = hooks_find(relocation->name);
    void *target = *relocation->place;
    if (hook != NULL && target != hook->original && target != hook->replacement &&
        !is_unbound(library, relocation) && (library->foreign & 1U << hook->family) == 0) {
        library->foreign |= 1U << hook->family;
        log_each_caveat("native memory of %s may be missing, as it has a %s of its own",
                        basename(library->name), hook->name);
    }
}

/* The program may have changed a variable that holds a function, and then keeps its own value. */
static void replace(const struct library *library, void *_Atomic *place, void *before, void *after)
{
    bool is_sealed = contains(library->sealed, (const void *)place);
    void *page = (void *)page_of((uintptr_t)place);
    if (*place != before || !contains(library->data, (const void *)place) ||
        (is_sealed && mprotect(page, sizeof *place, PROT_READ | PROT_WRITE) != 0)) {
        return;
    }
    atomic_compare_exchange_strong(place, &before, after);
    if (is_sealed) {
        mprotect(page, sizeof *place, PROT_READ);
    }
}

static void *on_jvm_dlsym(void *handle, const char *name);

static void patch_relocation(const struct relocation *relocation, void *context)
{
    const struct library *library = context;
    const struct hook lookup = {"dlsym", FAMILY_MALLOC, (void *)on_jvm_dlsym, (void *)dlsym};
    bool is_lookup = strcmp(relocation->name, lookup.name) == 0 &&
                     contains(library->whole, vm_export("JNI_CreateJavaVM"));
    const struct hook *hook = is_lookup ? &lookup : hooks_find(relocation->name);
    if (hook == NULL) {
        return;
    }
    if (!is_on) {
        replace(library, relocation->place, hook->replacement, hook->original);
    } else if ((library->families & 1U << hook->family) != 0) {
        bool binds =
            (library->foreign & 1U << hook->family) == 0 && is_unbound(library, relocation);
        replace(library, relocation->place, binds ? *relocation->place : hook->original,
                hook->replacement);
    }
}

/* A library is listed before it is ready. Opening it waits for that, and keeps it loaded. */
static void patch_library(struct library *library)
{
    library->families = families_to_hook(library);
    const char *name = library->name[0] != '\0' ? library->name : NULL;
    void *handle = library->families != 0 ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle == NULL) {
        return;
    }
    struct link_map *map = NULL;
    if (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) == 0 && map->l_addr == library->base &&
        contains(library->whole, map->l_ld)) {
        if (is_on) {
            relocations_visit(map, find_other_allocator, library);
        }
        relocations_visit(map, patch_relocation, library);
    }
    dlclose(handle);
}

/* Makes the last `count` libraries match `is_on`. Those that were loaded last are listed last. */
static void patch_libraries(unsigned long long count)
{
    library_array libraries = {0};
    dl_iterate_phdr(list_library, &libraries);
    for (size_t i = 0; i < libraries.count; i++) {
        if (libraries.count - i <= count) {
            patch_library(&libraries.items[i]);
        }
        free(libraries.items[i].name);
    }
    free(libraries.items);
}

/*
 * The JVM looks a function up before it calls a library. A thread in a library's constructor holds
 * the loader's lock, for which the holder of ours may be waiting, so this one does not wait.
 * Java code that looks up malloc or free, to call it directly, gets the hook too.
 */
static void *on_jvm_dlsym(void *handle, const char *name)
{
    unsigned long long loads = load_count();
    if (loads != loads_patched && pthread_mutex_trylock(&lock) == 0) {
        if (is_on && loads > loads_patched) {
            patch_libraries(loads - loads_patched);
            loads_patched = loads;
        }
        pthread_mutex_unlock(&lock);
    }
    void *function = dlsym(handle, name);
    const struct hook *hook = hooks_find(name);
    return hook != NULL && function == hook->original ? hook->replacement : function;
}

static void patch_all(bool turns_on)
{
    pthread_mutex_lock(&lock);
    is_on = turns_on;
    unsigned long long loads = load_count();
    patch_libraries(loads);
    loads_patched = loads;
    pthread_mutex_unlock(&lock);
}

void patching_start(void)
{
    hooks_prepare();
    patch_all(true);
    loads_checked = 0;
}

/* It goes over all libraries again, as the loader may have bound a call just after it was patched.
 */
void patching_catch_up(void)
{
    unsigned long long loads = load_count();
    if (loads != loads_checked) {
        loads_checked = loads == loads_patched ? loads : 0;
        patch_all(true);
    }
}

void patching_stop(void)
{
    patch_all(false);
}
