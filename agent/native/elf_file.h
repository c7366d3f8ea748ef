/*
 * Reads symbols from 64-bit ELF. Files are read with pread and memory with fault_copy, so one that
 * is cut, replaced or unloaded meanwhile only makes a call fail.
 */
#ifndef AGENT_NATIVE_ELF_FILE_H
#define AGENT_NATIVE_ELF_FILE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ELF_BUILD_ID_TEXT_SIZE 129
#define ELF_NAME_SIZE 4096
#define ELF_IN_MEMORY (-1)

/* Positions are offsets in `file`, or addresses if that is ELF_IN_MEMORY. */
struct elf_symbols {
    int file;
    uint64_t symbols;
    uint64_t count;
    uint64_t names;
    uint64_t names_size;
    uint64_t sections; /* 0 in memory */
};

/* What tells one build from another. */
struct elf_identity {
    char build_id[ELF_BUILD_ID_TEXT_SIZE]; /* hexadecimal, or empty */
    uint32_t layout_checksum;              /* of the program headers */
};

/* Reads exactly `size` bytes from a file or ELF_IN_MEMORY. */
bool elf_read(int file, uint64_t position, void *out, size_t size);

/*
 * Identifies an image by its program headers. `bias` is where it is loaded, for ELF_IN_MEMORY.
 * Returns the position of the build id's bytes, or 0.
 */
uint64_t elf_identify(int file, uint64_t bias, const Elf64_Phdr *segments, size_t count,
                      struct elf_identity *out);

bool elf_file_identify(int file, struct elf_identity *out);

/* Finds the file's table of `type`, SHT_SYMTAB or SHT_DYNSYM. */
bool elf_file_symbols(int file, uint32_t type, struct elf_symbols *out);

/* Finds the exported symbols of a loaded image, from the address of its dynamic section. */
bool elf_loaded_symbols(uint64_t bias, uint64_t dynamic, struct elf_symbols *out);

/* Closes the table's file, if it has one. */
void elf_symbols_close(const struct elf_symbols *table);

/* Calls `visit` for each defined symbol. Returns false if the table is cut short. */
bool elf_symbols_each(const struct elf_symbols *table,
                      void (*visit)(const Elf64_Sym *symbol, void *argument), void *argument);

/* The symbol's size. One without, as in assembly code, reaches to the end of its section. */
uint64_t elf_symbol_extent(const struct elf_symbols *table, const Elf64_Sym *symbol);

/* Reads the name at `offset`, without its "@VERSION" and cut to fit. */
bool elf_symbol_name(const struct elf_symbols *table, uint32_t offset, char out[ELF_NAME_SIZE]);

#endif
