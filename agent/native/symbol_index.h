/* Finds the function at an address of one library. Names are read when first asked for. */
#ifndef AGENT_NATIVE_SYMBOL_INDEX_H
#define AGENT_NATIVE_SYMBOL_INDEX_H

#include <stddef.h>
#include <stdint.h>

#include "agent/native/elf_file.h"

#define SYMBOL_INDEX_MAX_BYTES ((size_t)6 << 20)

struct symbol_index;

/* Opens the index's table again. Returns false if it is no longer the same. */
typedef bool symbol_table_opener(void *argument, struct elf_symbols *out);

/* Returns NULL if the table has no functions, too many, or cannot be read. */
struct symbol_index *symbol_index_create(const struct elf_symbols *table);

/*
 * The name of the function at `address`, as linked, or NULL; valid until the next call. Of several
 * names for one function it gives the shortest. Closes what it opens.
 */
const char *symbol_index_find(struct symbol_index *index, uint64_t address,
                              symbol_table_opener *open_table, void *argument);

size_t symbol_index_bytes(const struct symbol_index *index);

void symbol_index_destroy(struct symbol_index *index);

#endif
