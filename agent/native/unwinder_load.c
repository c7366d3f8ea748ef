#include "agent/native/native.h"

#include <dlfcn.h>

#include "agent/native/handler/rule.h"

#define QUOTE(text) #text
#define EXPAND_AND_QUOTE(macro) QUOTE(macro)
#define LIBRARY_NAME "libunwind-" EXPAND_AND_QUOTE(UNW_TARGET) ".so.8"
/* libunwind's names carry the architecture: "step" is _Ux86_64_step. */
#define LOOK_UP(handle, name) dlsym(handle, EXPAND_AND_QUOTE(UNW_OBJ(name)))

static bool bind_library(void *handle, struct libunwind *library)
{
    unw_addr_space_t (*create_space)(unw_accessors_t *, int) = LOOK_UP(handle, create_addr_space);
    int (*set_caching)(unw_addr_space_t, unw_caching_policy_t) =
        LOOK_UP(handle, set_caching_policy);
    library->init_remote = LOOK_UP(handle, init_remote);
    library->step = LOOK_UP(handle, step);
    library->get_reg = LOOK_UP(handle, get_reg);
    library->search_unwind_table = LOOK_UP(handle, dwarf_search_unwind_table);
    if (create_space == NULL || set_caching == NULL || library->init_remote == NULL ||
        library->step == NULL || library->get_reg == NULL || library->search_unwind_table == NULL) {
        return false;
    }
    unw_accessors_t accessors = rule_accessors();
    library->space = create_space(&accessors, 0);
    /* This call also initialises libunwind, which a handler should not be the one to do. */
    return library->space != NULL && set_caching(library->space, UNW_CACHE_NONE) == 0;
}

bool native_unwinder_load(void)
{
    static struct libunwind library;
    if (!rule_has_library()) {
        /* Local, as libunwind also defines the functions behind C++ exceptions. */
        void *handle = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
        if (handle != NULL && bind_library(handle, &library)) {
            rule_use_library(&library);
        }
    }
    return rule_has_library();
}
