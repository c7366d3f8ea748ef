/* The libraries that are loaded, and the last ones that were. For one thread at a time. */
#ifndef AGENT_NATIVE_MODULES_H
#define AGENT_NATIVE_MODULES_H

#include "agent/native/elf_file.h"
#include "agent/native/handler/module_table.h"
#include "agent/native/symbol_index.h"

#define MODULES_MAX_UNLOADED 128

/* Where symbols come from, best first. */
enum symbol_source {
    SYMBOLS_FULL_TABLE,
    SYMBOLS_DEBUG_FILE,
    SYMBOLS_EXPORTED,
    SYMBOLS_IN_MEMORY, /* for the vDSO, and libraries that are deleted once loaded */
    SYMBOLS_NONE,
};

struct module {
    struct module *next;
    struct module_range range;
    uintptr_t bias;
    uintptr_t dynamic; /* the address of its dynamic section */
    struct elf_identity identity;
    uint64_t last_seen; /* the number of the last scan that found it loaded */

    enum symbol_source source;
    struct elf_symbols table; /* closed between uses */
    uint64_t table_stamp;
    struct symbol_index *index;
    uint64_t last_used;
    char path[];
};

/* The head of the list. A module is valid until the next native_modules_refresh. */
struct module *modules_first(void);

/* NULL if it is forgotten. */
struct module *modules_find(uint32_t id);

#endif
