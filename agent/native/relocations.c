#include "agent/native/relocations.h"

#include <stddef.h>
#include <stdint.h>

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

static void visit_table(const struct link_map *library, bool is_lazy, relocation_visitor *visit,
                        void *context)
{
    const Elf64_Rela *table = dynamic_address(library, is_lazy ? DT_JMPREL : DT_RELA);
    const Elf64_Sym *symbols = dynamic_address(library, DT_SYMTAB);
    const char *names = dynamic_address(library, DT_STRTAB);
    size_t count = dynamic_value(library, is_lazy ? DT_PLTRELSZ : DT_RELASZ) / sizeof *table;
    size_t nameless_count = is_lazy ? 0 : dynamic_value(library, DT_RELACOUNT);
    for (size_t i = nameless_count; i < count; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        if (symbol != symbols && table[i].r_addend == 0) {
            bool is_defined = symbol->st_shndx != SHN_UNDEF;
            struct relocation relocation = {
                .name = names + symbol->st_name,
                .place = (void *_Atomic *)(library->l_addr + table[i].r_offset),
                .may_be_lazy = is_lazy,
                .own_definition = is_defined ? (void *)(library->l_addr + symbol->st_value) : NULL,
            };
            visit(&relocation, context);
        }
    }
}

/* Which of the two tables has a call depends on how the library was compiled. */
void relocations_visit(const struct link_map *library, relocation_visitor *visit, void *context)
{
    if (library->l_ld != NULL) {
        visit_table(library, true, visit, context);
        visit_table(library, false, visit, context);
    }
}
