#include "agent/hotspot/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/hotspot/vm_tables.h"

static uintptr_t dynamic_value(const struct link_map *library, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag) {
            return entry->d_un.d_val;
        }
    }
    return 0;
}

/* The loader may or may not have added the library's base address to it. */
static const void *dynamic_address(const struct link_map *library, Elf64_Sxword tag)
{
    uintptr_t address = dynamic_value(library, tag);
    return (const void *)(address < library->l_addr ? address + library->l_addr : address);
}

/* The page stays writable, as it may hold entries that the loader has yet to bind. */
static bool overwrite(uintptr_t entry, void *replacement)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    if (mprotect((void *)(entry & ~(page - 1)), page, PROT_READ | PROT_WRITE) != 0) {
        return false;
    }
    *(void *volatile *)entry = replacement;
    return true;
}

static bool redirect_in_table(const struct link_map *library, Elf64_Sxword table_tag,
                              Elf64_Sxword size_tag, const char *name, void *replacement)
{
    const Elf64_Rela *relocations = dynamic_address(library, table_tag);
    const Elf64_Sym *symbols = dynamic_address(library, DT_SYMTAB);
    const char *names = dynamic_address(library, DT_STRTAB);
    size_t count = dynamic_value(library, size_tag) / sizeof *relocations;
    bool is_done = false;
    for (size_t i = 0; i < count; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        if (symbol != 0 && strcmp(names + symbols[symbol].st_name, name) == 0) {
            is_done = overwrite(library->l_addr + relocations[i].r_offset, replacement);
        }
    }
    return is_done;
}

/* Which of the two tables has the call depends on how the JDK was compiled. */
static bool redirect(const struct link_map *library, const char *name, void *replacement)
{
    return redirect_in_table(library, DT_JMPREL, DT_PLTRELSZ, name, replacement) ||
           redirect_in_table(library, DT_RELA, DT_RELASZ, name, replacement);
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
