/* Looks for symbols by the start of their names, without holding the table in memory. */
#ifndef AGENT_NATIVE_SYMBOL_SEARCH_H
#define AGENT_NATIVE_SYMBOL_SEARCH_H

#include "agent/native/elf_file.h"

/*
 * Sets each addresses[i] that is 0 to `bias` plus the first function or variable that starts with
 * prefixes[i] and has no '.' in its name, if there is one.
 */
void symbol_search(const struct elf_symbols *table, uintptr_t bias, const char *const *prefixes,
                   uintptr_t *addresses, size_t count);

#endif
