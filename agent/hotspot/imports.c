#include "agent/hotspot/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/hotspot/vm_tables.h"
#include "agent/native/relocations.h"

/* musl lacks it, and must be able to load the agent for the agent to say that it needs glibc. */
#pragma weak dladdr1

struct redirection {
    const char *name;
    void *replacement;
    bool is_done;
};

/* The page stays writable, as it may hold entries that the loader has yet to bind. */
static void overwrite(const struct relocation *relocation, void *context)
{
    struct redirection *redirection = context;
    if (strcmp(relocation->name, redirection->name) != 0) {
        return;
    }
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *start = (void *)((uintptr_t)relocation->place & ~(page - 1));
    if (mprotect(start, page, PROT_READ | PROT_WRITE) == 0) {
        *relocation->place = redirection->replacement;
        redirection->is_done = true;
    }
}

static bool redirect(const struct link_map *library, const char *name, void *replacement)
{
    struct redirection redirection = {name, replacement, false};
    relocations_visit(library, overwrite, &redirection);
    return redirection.is_done;
}

bool imports_redirect(const char *name, void *replacement)
{
    Dl_info found;
    struct link_map *libjvm = NULL;
    return dladdr1(vm_export("JNI_CreateJavaVM"), &found, (void **)&libjvm, RTLD_DL_LINKMAP) != 0 &&
           redirect(libjvm, name, replacement);
}

bool imports_redirect_in(const char *library_name, const char *name, void *replacement)
{
    void *handle = dlopen(library_name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL) {
        return false;
    }
    struct link_map *library = NULL;
    bool is_done = dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library) == 0 &&
                   redirect(library, name, replacement);
    dlclose(handle);
    return is_done;
}
