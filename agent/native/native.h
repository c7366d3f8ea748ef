/* The process's native libraries and their symbols. One thread at a time may call these. */
#ifndef AGENT_NATIVE_NATIVE_H
#define AGENT_NATIVE_NATIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct native_frame {
    const char *function; /* as in the symbol table, or NULL if it has none there */
    const char *path;
    const char *build_id; /* hexadecimal, or empty */
};

/* Loads libunwind, once. Returns false if it is not installed; unwind_step then always fails. */
bool native_unwinder_load(void);

/* Notices libraries that were loaded or unloaded. Cheap when there are none. */
void native_modules_refresh(void);

/*
 * Names `pc` in a module, also if that has been unloaded since. Returns false if the module is
 * forgotten. The strings are valid until the next call of any function here.
 */
bool native_frame_describe(uint32_t module_id, uintptr_t pc, struct native_frame *out);

/*
 * Looks in the full symbol table of the library that holds the address `inside`, in one pass, for
 * functions and variables whose names start with prefixes[i]. Sets addresses[i] to the first, or 0.
 * Compiler-made parts and clones (".cold", ".part.0") do not match.
 */
void native_symbols_find(uintptr_t inside, const char *const *prefixes, uintptr_t *addresses,
                         size_t count);

/* Bytes that the symbol indexes take now. They stay under 8 MiB, by dropping the least used. */
size_t native_memory_bytes(void);

#endif
