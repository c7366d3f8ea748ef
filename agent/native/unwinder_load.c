#include "agent/native/native.h"

#include <dlfcn.h>

#include "agent/native/handler/rule.h"

/* libunwind's names carry the architecture: UNW_OBJ(step) is _Ux86_64_step. */
#ifdef LINKS_LIBUNWIND
/* libunwind exports this for its ptrace library, but has it in no public header. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
                                       unw_proc_info_t *, int, void *);

#define LOOK_UP(name) UNW_OBJ(name)
#else
#define QUOTE(text) #text
#define EXPAND_AND_QUOTE(macro) QUOTE(macro)
#define LIBRARY_NAME "libunwind-" EXPAND_AND_QUOTE(UNW_TARGET) ".so.8"
#define LOOK_UP(name) look_up(EXPAND_AND_QUOTE(UNW_OBJ(name)))

static void *look_up(const char *name)
{
    static void *handle;
    if (handle == NULL) {
        /* Local, as libunwind also defines the functions behind C++ exceptions. */
        handle = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
    }
    return handle != NULL ? dlsym(handle, name) : NULL;
}
#endif

static bool bind_library(struct libunwind *library)
{
    unw_addr_space_t (*create_space)(unw_accessors_t *, int) = LOOK_UP(create_addr_space);
    int (*set_caching)(unw_addr_space_t, unw_caching_policy_t) = LOOK_UP(set_caching_policy);
    library->init_remote = LOOK_UP(init_remote);
    library->step = LOOK_UP(step);
    library->get_reg = LOOK_UP(get_reg);
    library->search_unwind_table = LOOK_UP(dwarf_search_unwind_table);
    if (create_space == NULL || set_caching == NULL || library->init_remote == NULL ||
        library->step == NULL || library->get_reg == NULL || library->search_unwind_table == NULL) {
        return false;
    }
    /* A later libunwind than that of the build reads more accessors, and calls one that is set. */
    unw_accessors_t accessors[2] = {rule_accessors()};
    library->space = create_space(accessors, 0);
    /* This call also initialises libunwind, which a handler should not be the one to do. */
    return library->space != NULL && set_caching(library->space, UNW_CACHE_NONE) == 0;
}

bool native_unwinder_load(void)
{
    static struct libunwind library;
    if (!rule_has_library() && bind_library(&library)) {
        rule_use_library(&library);
    }
    return rule_has_library();
}
