/* Chooses each module's best symbol table, and keeps the indexes within their budget. */
#include "agent/native/native.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/native/handler/unwind.h"
#include "agent/native/modules.h"
#include "agent/native/symbol_search.h"

#define INDEX_BUDGET_BYTES ((size_t)8 << 20)
#define DEBUG_FILE_FOLDER "/usr/lib/debug/.build-id"

static uint64_t use_count;
static bool out_of_descriptors; /* at the last attempt to open a file */

static bool is_same_build(const struct module *module, int file)
{
    struct elf_identity identity;
    return elf_file_identify(file, &identity) &&
           strcmp(identity.build_id, module->identity.build_id) == 0 &&
           (identity.build_id[0] != '\0' ||
            identity.layout_checksum == module->identity.layout_checksum);
}

static int open_source_file(const struct module *module, enum symbol_source source)
{
    const char *build_id = module->identity.build_id;
    const char *path = module->path;
    char debug_path[PATH_MAX];
    if (source == SYMBOLS_DEBUG_FILE) {
        if (build_id[0] == '\0') {
            return -1;
        }
        snprintf(debug_path, sizeof debug_path, DEBUG_FILE_FOLDER "/%.2s/%s.debug", build_id,
                 build_id + 2);
        path = debug_path;
    }
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    out_of_descriptors = file < 0 && (errno == EMFILE || errno == ENFILE);
    return file;
}

static bool is_loaded(const struct module *module)
{
    return unwind_module_at(module->range.start) == module->range.id;
}

static bool open_table(const struct module *module, enum symbol_source source,
                       struct elf_symbols *out)
{
    out_of_descriptors = false;
    if (source == SYMBOLS_IN_MEMORY) {
        return is_loaded(module) && elf_loaded_symbols(module->bias, module->dynamic, out);
    }
    int file = open_source_file(module, source);
    bool found = file >= 0 && is_same_build(module, file) &&
                 elf_file_symbols(file, source == SYMBOLS_EXPORTED ? SHT_DYNSYM : SHT_SYMTAB, out);
    if (file >= 0 && !found) {
        close(file);
    }
    return found;
}

/* Changes when the file is written or replaced; 0 for memory. */
static uint64_t stamp_of(int file)
{
    struct stat status;
    if (file == ELF_IN_MEMORY || fstat(file, &status) != 0) {
        return 0;
    }
    return (status.st_ino ^ (uint64_t)status.st_ctim.tv_sec << 32) +
           (uint64_t)status.st_ctim.tv_nsec;
}

/* Marks the table as unusable, with a count of 0, if it has gone or changed. */
static bool reopen_table(void *argument, struct elf_symbols *out)
{
    struct module *module = argument;
    *out = module->table;
    if (module->source == SYMBOLS_IN_MEMORY) {
        return is_loaded(module);
    }
    out->file = open_source_file(module, module->source);
    if (out->file >= 0 && stamp_of(out->file) == module->table_stamp) {
        return true;
    }
    elf_symbols_close(out);
    module->table.count = out_of_descriptors ? module->table.count : 0;
    return false;
}

static void drop_index(struct module *module)
{
    symbol_index_destroy(module->index);
    module->index = NULL;
    module->source = SYMBOLS_FULL_TABLE;
}

/* Without a free descriptor it stays at the same source, to try again at the next frame. */
static void build_index(struct module *module)
{
    for (; module->source != SYMBOLS_NONE; module->source++) {
        if (open_table(module, module->source, &module->table)) {
            module->table_stamp = stamp_of(module->table.file);
            module->index = symbol_index_create(&module->table);
            elf_symbols_close(&module->table);
        }
        if (module->index != NULL || out_of_descriptors) {
            return;
        }
    }
}

static void keep_within_budget(const struct module *in_use)
{
    while (native_memory_bytes() > INDEX_BUDGET_BYTES) {
        struct module *least_used = NULL;
        for (struct module *module = modules_first(); module != NULL; module = module->next) {
            if (module->index != NULL && module != in_use &&
                (least_used == NULL || module->last_used < least_used->last_used)) {
                least_used = module;
            }
        }
        if (least_used == NULL) {
            return;
        }
        drop_index(least_used);
    }
}

static const char *find_function(struct module *module, uintptr_t pc)
{
    if (module->index == NULL) {
        build_index(module);
    }
    return module->index != NULL
               ? symbol_index_find(module->index, pc - module->bias, reopen_table, module)
               : NULL;
}

bool native_frame_describe(uint32_t module_id, uintptr_t pc, struct native_frame *out)
{
    struct module *module = modules_find(module_id);
    if (module == NULL) {
        return false;
    }
    module->last_used = ++use_count;
    const char *function = find_function(module, pc);
    if (module->index != NULL && module->table.count == 0) {
        drop_index(module);
        function = find_function(module, pc);
    }
    keep_within_budget(module);
    *out = (struct native_frame){function, module->path, module->identity.build_id};
    return true;
}

void native_symbols_find(uintptr_t inside, const char *const *prefixes, uintptr_t *addresses,
                         size_t count)
{
    memset(addresses, 0, count * sizeof *addresses);
    native_modules_refresh();
    const struct module *module = modules_find(unwind_module_at(inside));
    struct elf_symbols table;
    for (enum symbol_source source = 0; module != NULL && source != SYMBOLS_NONE; source++) {
        if (open_table(module, source, &table)) {
            symbol_search(&table, module->bias, prefixes, addresses, count);
            elf_symbols_close(&table);
            return;
        }
    }
}

size_t native_memory_bytes(void)
{
    size_t bytes = 0;
    for (const struct module *module = modules_first(); module != NULL; module = module->next) {
        bytes += module->index != NULL ? symbol_index_bytes(module->index) : 0;
    }
    return bytes;
}
