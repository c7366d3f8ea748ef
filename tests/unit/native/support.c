#include "tests/unit/native/support.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/core/handler/fault.h"
#include "agent/native/symbol_index.h"
#include "agent/native/symbol_search.h"

struct lookups {
    struct elf_symbols table;
    struct symbol_index *index;
    size_t names;
};

void support_guard_faults(void)
{
    static struct sigaction ours;
    if (ours.sa_sigaction == NULL) {
        fault_handlers_install();
        sigaction(SIGSEGV, NULL, &ours);
    }
    sigaction(SIGSEGV, &ours, NULL);
    sigaction(SIGBUS, &ours, NULL);
}

static bool reopen(void *table, struct elf_symbols *out)
{
    *out = *(struct elf_symbols *)table;
    out->file = dup(out->file);
    return true;
}

static void look_up(const Elf64_Sym *symbol, void *argument)
{
    struct lookups *lookups = argument;
    const char *name = symbol_index_find(lookups->index, symbol->st_value, reopen, &lookups->table);
    if (name != NULL && (name[0] == '\0' || strlen(name) >= ELF_NAME_SIZE)) {
        abort();
    }
    lookups->names += name != NULL;
}

static size_t read_table(int file, uint32_t type)
{
    struct lookups lookups = {0};
    if (!elf_file_symbols(file, type, &lookups.table)) {
        return 0;
    }
    const char *prefixes[] = {"plugin", "_"};
    uintptr_t addresses[] = {0, 0};
    symbol_search(&lookups.table, 0, prefixes, addresses, 2);
    lookups.index = symbol_index_create(&lookups.table);
    if (lookups.index != NULL) {
        elf_symbols_each(&lookups.table, look_up, &lookups);
    }
    symbol_index_destroy(lookups.index);
    return lookups.names;
}

size_t support_read_elf(const uint8_t *data, size_t size)
{
    int file = memfd_create("elf", 0);
    if (write(file, data, size) != (ssize_t)size) {
        abort();
    }
    struct elf_identity identity;
    elf_file_identify(file, &identity);
    size_t names = read_table(file, SHT_SYMTAB) + read_table(file, SHT_DYNSYM);
    close(file);
    return names;
}
