#include "agent/native/symbol_search.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define CHUNK_SIZE ((size_t)32 * 1024)
#define MAX_PREFIX 256

struct search {
    const struct elf_symbols *table;
    uintptr_t bias;
    const char *const *prefixes;
    uintptr_t *addresses;
    size_t count;
    uint8_t *candidates; /* a bit for each byte of the names: a prefix starts there */
};

static void mark_in_chunk(struct search *search, const char *chunk, size_t size, uint64_t offset)
{
    for (size_t i = 0; i < search->count; i++) {
        const char *prefix = search->prefixes[i];
        size_t length = strnlen(prefix, MAX_PREFIX);
        const char *end = chunk + size;
        for (const char *match = memmem(chunk, size, prefix, length); match != NULL && match < end;
             match = memmem(match + 1, (size_t)(end - match - 1), prefix, length)) {
            uint64_t position = offset + (uint64_t)(match - chunk);
            search->candidates[position / CHAR_BIT] |= 1U << position % CHAR_BIT;
        }
    }
}

static void mark_candidates(struct search *search)
{
    const struct elf_symbols *table = search->table;
    char chunk[CHUNK_SIZE + MAX_PREFIX];
    for (uint64_t offset = 0; offset < table->names_size; offset += CHUNK_SIZE) {
        uint64_t left = table->names_size - offset;
        size_t size = left < sizeof chunk ? left : sizeof chunk;
        if (!elf_read(table->file, table->names + offset, chunk, size)) {
            return;
        }
        mark_in_chunk(search, chunk, size, offset);
    }
}

static void match_symbol(const Elf64_Sym *symbol, void *argument)
{
    struct search *search = argument;
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    char name[ELF_NAME_SIZE];
    if ((search->candidates[symbol->st_name / CHAR_BIT] >> symbol->st_name % CHAR_BIT & 1) == 0 ||
        (type != STT_FUNC && type != STT_OBJECT) ||
        !elf_symbol_name(search->table, symbol->st_name, name) || strchr(name, '.') != NULL) {
        return;
    }
    for (size_t i = 0; i < search->count; i++) {
        const char *prefix = search->prefixes[i];
        if (search->addresses[i] == 0 && strncmp(name, prefix, strlen(prefix)) == 0) {
            search->addresses[i] = search->bias + symbol->st_value;
        }
    }
}

void symbol_search(const struct elf_symbols *table, uintptr_t bias, const char *const *prefixes,
                   uintptr_t *addresses, size_t count)
{
    uint8_t *candidates = calloc(table->names_size / CHAR_BIT + 1, 1);
    struct search search = {table, bias, prefixes, addresses, count, candidates};
    if (candidates != NULL) {
        mark_candidates(&search);
        elf_symbols_each(table, match_symbol, &search);
    }
    free(candidates);
}
