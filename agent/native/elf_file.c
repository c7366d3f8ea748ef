#include "agent/native/elf_file.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "agent/core/handler/fault.h"

#define MAX_SEGMENTS 64
#define MAX_NOTES 32
#define MAX_DYNAMIC_ENTRIES 1024
#define MAX_SYMBOLS (1 << 24)
#define MAX_NAMES_SIZE (1 << 30)
#define SYMBOLS_PER_READ 1024
#define USUAL_NAME_SIZE 256

struct gnu_hash_header {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t bloom_words;
    uint32_t bloom_shift;
};

bool elf_read(int file, uint64_t position, void *out, size_t size)
{
    if (file == ELF_IN_MEMORY) {
        return fault_copy(out, position, size);
    }
    return pread(file, out, size, (off_t)position) == (ssize_t)size;
}

static uint64_t round_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

static uint64_t read_build_id(int file, uint64_t start, const Elf64_Phdr *segment, char *out)
{
    uint64_t alignment = segment->p_align == 8 ? 8 : 4;
    uint64_t offset = 0;
    struct {
        Elf64_Nhdr header;
        char name[sizeof ELF_NOTE_GNU];
    } note;
    for (int i = 0; i < MAX_NOTES && offset + sizeof note <= segment->p_filesz &&
                    elf_read(file, start + offset, &note, sizeof note);
         i++) {
        uint64_t content = round_up(offset + sizeof note.header + note.header.n_namesz, alignment);
        uint8_t bytes[ELF_BUILD_ID_TEXT_SIZE / 2];
        size_t size = note.header.n_descsz;
        if (note.header.n_type == NT_GNU_BUILD_ID && size > 0 && size <= sizeof bytes &&
            memcmp(note.name, ELF_NOTE_GNU, sizeof note.name) == 0 &&
            elf_read(file, start + content, bytes, size)) {
            for (size_t j = 0; j < size; j++) {
                snprintf(out + 2 * j, 3, "%02x", bytes[j]);
            }
            return start + content;
        }
        offset = round_up(content + size, alignment);
    }
    return 0;
}

uint64_t elf_identify(int file, uint64_t bias, const Elf64_Phdr *segments, size_t count,
                      struct elf_identity *out)
{
    *out = (struct elf_identity){
        .layout_checksum = (uint32_t)crc32_z(0, (const Bytef *)segments, count * sizeof *segments)};
    uint64_t position = 0;
    for (size_t i = 0; i < count && position == 0; i++) {
        const Elf64_Phdr *segment = &segments[i];
        if (segment->p_type == PT_NOTE) {
            uint64_t start = file == ELF_IN_MEMORY ? bias + segment->p_vaddr : segment->p_offset;
            position = read_build_id(file, start, segment, out->build_id);
        }
    }
    return position;
}

static bool read_header(int file, Elf64_Ehdr *header)
{
    return elf_read(file, 0, header, sizeof *header) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64;
}

bool elf_file_identify(int file, struct elf_identity *out)
{
    Elf64_Ehdr header;
    Elf64_Phdr segments[MAX_SEGMENTS];
    if (!read_header(file, &header) || header.e_phnum > MAX_SEGMENTS ||
        !elf_read(file, header.e_phoff, segments, header.e_phnum * sizeof *segments)) {
        return false;
    }
    elf_identify(file, 0, segments, header.e_phnum, out);
    return true;
}

static bool read_section(int file, uint64_t sections, uint64_t index, Elf64_Shdr *out)
{
    return elf_read(file, sections + index * sizeof *out, out, sizeof *out);
}

static bool is_usable(const struct elf_symbols *table)
{
    return table->count > 0 && table->count <= MAX_SYMBOLS && table->names_size > 0 &&
           table->names_size <= MAX_NAMES_SIZE;
}

bool elf_file_symbols(int file, uint32_t type, struct elf_symbols *out)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    Elf64_Shdr names;
    if (!read_header(file, &header)) {
        return false;
    }
    for (size_t i = 0; i < header.e_shnum && read_section(file, header.e_shoff, i, &section); i++) {
        if (section.sh_type == type &&
            read_section(file, header.e_shoff, section.sh_link, &names)) {
            *out = (struct elf_symbols){.file = file,
                                        .symbols = section.sh_offset,
                                        .count = section.sh_size / sizeof(Elf64_Sym),
                                        .names = names.sh_offset,
                                        .names_size = names.sh_size,
                                        .sections = header.e_shoff};
            return is_usable(out);
        }
    }
    return false;
}

static uint32_t read_loaded_word(uint64_t array, uint64_t index, uint32_t if_unreadable)
{
    uint32_t word = 0;
    return elf_read(ELF_IN_MEMORY, array + index * sizeof word, &word, sizeof word) ? word
                                                                                    : if_unreadable;
}

/* The table ends where the chain of the bucket with the highest start ends. */
static uint64_t count_by_gnu_hash(uint64_t address)
{
    struct gnu_hash_header header;
    if (!elf_read(ELF_IN_MEMORY, address, &header, sizeof header) ||
        header.bucket_count > MAX_SYMBOLS) {
        return 0;
    }
    uint64_t buckets = address + sizeof header + header.bloom_words * sizeof(uint64_t);
    uint64_t last = 0;
    for (uint32_t i = 0; i < header.bucket_count; i++) {
        uint32_t first = read_loaded_word(buckets, i, 0);
        last = first > last ? first : last;
    }
    while (last >= header.first_symbol && last < MAX_SYMBOLS &&
           read_loaded_word(buckets, header.bucket_count + last - header.first_symbol, 1) % 2 ==
               0) {
        last++;
    }
    return last + 1;
}

bool elf_loaded_symbols(uint64_t bias, uint64_t dynamic, struct elf_symbols *out)
{
    *out = (struct elf_symbols){.file = ELF_IN_MEMORY};
    Elf64_Dyn entry;
    for (size_t i = 0; i < MAX_DYNAMIC_ENTRIES &&
                       elf_read(ELF_IN_MEMORY, dynamic + i * sizeof entry, &entry, sizeof entry) &&
                       entry.d_tag != DT_NULL;
         i++) {
        /* glibc adds the bias in place, but cannot in the vDSO. */
        uint64_t address = entry.d_un.d_ptr < bias ? entry.d_un.d_ptr + bias : entry.d_un.d_ptr;
        if (entry.d_tag == DT_SYMTAB) {
            out->symbols = address;
        } else if (entry.d_tag == DT_STRTAB) {
            out->names = address;
        } else if (entry.d_tag == DT_STRSZ) {
            out->names_size = entry.d_un.d_val;
        } else if (entry.d_tag == DT_HASH) {
            out->count = read_loaded_word(address, 1, 0);
        } else if (entry.d_tag == DT_GNU_HASH && out->count == 0) {
            out->count = count_by_gnu_hash(address);
        }
    }
    return is_usable(out) && out->symbols != 0 && out->names != 0;
}

void elf_symbols_close(const struct elf_symbols *table)
{
    if (table->file != ELF_IN_MEMORY) {
        close(table->file);
    }
}

bool elf_symbols_each(const struct elf_symbols *table,
                      void (*visit)(const Elf64_Sym *symbol, void *argument), void *argument)
{
    Elf64_Sym symbols[SYMBOLS_PER_READ];
    for (uint64_t done = 0; done < table->count; done += SYMBOLS_PER_READ) {
        size_t count =
            table->count - done < SYMBOLS_PER_READ ? table->count - done : SYMBOLS_PER_READ;
        if (!elf_read(table->file, table->symbols + done * sizeof *symbols, symbols,
                      count * sizeof *symbols)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            const Elf64_Sym *symbol = &symbols[i];
            if (symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE &&
                symbol->st_name != 0 && symbol->st_name < table->names_size) {
                visit(symbol, argument);
            }
        }
    }
    return true;
}

uint64_t elf_symbol_extent(const struct elf_symbols *table, const Elf64_Sym *symbol)
{
    Elf64_Shdr section;
    if (symbol->st_size != 0 || table->sections == 0 ||
        !read_section(table->file, table->sections, symbol->st_shndx, &section)) {
        return symbol->st_size;
    }
    uint64_t offset = symbol->st_value - section.sh_addr;
    return offset < section.sh_size ? section.sh_size - offset : 0;
}

static size_t read_text(const struct elf_symbols *table, uint32_t offset, char *out, size_t most)
{
    size_t size = table->names_size - offset < most ? table->names_size - offset : most;
    size = elf_read(table->file, table->names + offset, out, size) ? size : 0;
    out[size] = '\0';
    return strlen(out);
}

bool elf_symbol_name(const struct elf_symbols *table, uint32_t offset, char out[ELF_NAME_SIZE])
{
    if (offset >= table->names_size) {
        return false;
    }
    if (read_text(table, offset, out, USUAL_NAME_SIZE) == USUAL_NAME_SIZE) {
        read_text(table, offset, out, ELF_NAME_SIZE - 1);
    }
    out[strcspn(out, "@")] = '\0';
    return out[0] != '\0';
}
