/*
 * libunwind's own way to find unwind tables takes the dynamic linker's lock, and deadlocks in a
 * signal handler. So it gets our accessors, and an imaginary frame: each register and each word
 * that it loads from the stack is a symbol, and the caller's registers come out in terms of those.
 */
#include "agent/native/handler/rule.h"

#include <stdatomic.h>

#include "agent/arch/processor.h"
#include "agent/core/handler/fault.h"
#include "agent/native/handler/signing_marks.h"

/* A symbolic value is an address that no process has: the symbol, then room for an offset. */
#define SYMBOL_SHIFT 58
#define SYMBOL_ORIGIN (UINT64_C(1) << 40)
#define MAX_LOADS 32
#define WORD_SIZE ((int64_t)sizeof(unw_word_t))
#define CHUNK_WORDS 32
#define NO_CHUNK 1

/* The one layout of .eh_frame_hdr that linkers write. */
#define HEADER_VERSION 1
#define ENCODING_UNSIGNED_32 0x03
#define ENCODING_DATA_RELATIVE_32 0x3B
#define TABLE_ENTRY_SIZE 8

enum symbol {
    SYMBOL_NONE, /* a real address */
    SYMBOL_SP,
    SYMBOL_FP,
    SYMBOL_LINK,
    SYMBOL_OTHER_REGISTER,
    SYMBOL_FIRST_LOAD,
};

struct eh_frame_header {
    uint8_t version;
    uint8_t pointer_encoding;
    uint8_t count_encoding;
    uint8_t table_encoding;
    int32_t eh_frame;
    uint32_t count;
};

/* How libunwind's private struct dwarf_cie_info starts. */
struct instruction_ranges {
    unw_word_t common_start, common_end;
    unw_word_t start, end;
};

struct probe {
    const struct libunwind *library;
    const struct module_range *module;
    uintptr_t pc;
    bool covered; /* by the tables; otherwise libunwind guesses */
    bool faulted;
    struct instruction_ranges instructions; /* of the function's tables */
    size_t load_count;
    unw_word_t loaded_from[MAX_LOADS];
    /* libunwind asks for a word for each byte that it reads. */
    uintptr_t chunk_address;
    unw_word_t chunk[CHUNK_WORDS];
};

struct place {
    enum rule_base base;
    int64_t offset; /* in words */
};

static _Atomic(const struct libunwind *) loaded_library;

static unw_word_t symbol_value(size_t symbol)
{
    return (unw_word_t)symbol << SYMBOL_SHIFT | SYMBOL_ORIGIN;
}

static size_t symbol_of(unw_word_t value)
{
    return value >> SYMBOL_SHIFT;
}

static int load_symbolic(struct probe *probe, unw_word_t address, unw_word_t *value)
{
    size_t index = 0;
    while (index < probe->load_count && probe->loaded_from[index] != address) {
        index++;
    }
    if (index == MAX_LOADS) {
        return -UNW_EINVAL;
    }
    probe->loaded_from[index] = address;
    probe->load_count += index == probe->load_count;
    *value = symbol_value(SYMBOL_FIRST_LOAD + index);
    return 0;
}

static void load_chunk(struct probe *probe, uintptr_t address)
{
    probe->chunk_address = address;
    probe->faulted |= !fault_copy(probe->chunk, address, sizeof probe->chunk);
    if (ARCH_SIGNS_RETURN_ADDRESSES && address < probe->instructions.end) {
        struct signing_marks marks = {probe->instructions.start, probe->instructions.end,
                                      (uint8_t *)probe->chunk, address, sizeof probe->chunk};
        probe->faulted |= !fault_guard(signing_marks_hide, &marks);
    }
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *argument)
{
    (void)space;
    struct probe *probe = argument;
    /*
     * On aarch64, libunwind looks at the code before it reads the tables, and again if it does not
     * understand them. Then it guesses that the link register holds the caller.
     */
    if (ARCH_HAS_LINK_REGISTER && write == 0 && address == probe->pc) {
        probe->covered = false;
        *value = 0;
        return 0;
    }
    if (write != 0 || address % WORD_SIZE != 0) {
        return -UNW_EINVAL;
    }
    if (symbol_of(address) != SYMBOL_NONE) {
        return load_symbolic(probe, address, value);
    }
    uintptr_t chunk_address = address - address % sizeof probe->chunk;
    if (chunk_address != probe->chunk_address) {
        load_chunk(probe, chunk_address);
    }
    *value = probe->chunk[(address - chunk_address) / WORD_SIZE];
    return probe->faulted ? -UNW_EINVAL : 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *argument)
{
    (void)space;
    const struct probe *probe = argument;
    if (write != 0) {
        return -UNW_EREADONLYREG;
    }
    *value = number == ARCH_DWARF_PC     ? probe->pc
             : number == ARCH_DWARF_LINK ? symbol_value(SYMBOL_LINK)
             : number == UNW_REG_SP      ? symbol_value(SYMBOL_SP)
             : number == ARCH_DWARF_FP   ? symbol_value(SYMBOL_FP)
                                         : symbol_value(SYMBOL_OTHER_REGISTER);
    return 0;
}

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *procedure,
                          int need_unwind_info, void *argument)
{
    struct probe *probe = argument;
    uintptr_t address = probe->module->eh_frame_header;
    struct eh_frame_header header = {0};
    probe->faulted |= address != 0 && !fault_copy(&header, address, sizeof header);
    if (header.version != HEADER_VERSION || header.count_encoding != ENCODING_UNSIGNED_32 ||
        header.table_encoding != ENCODING_DATA_RELATIVE_32 || pc != probe->pc) {
        return -UNW_EINVAL;
    }
    unw_dyn_info_t table = {
        .start_ip = probe->module->start,
        .end_ip = probe->module->end,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = address,
                  .table_data = address + sizeof header,
                  .table_len = (unw_word_t)header.count * TABLE_ENTRY_SIZE / WORD_SIZE},
    };
    int result =
        probe->library->search_unwind_table(space, pc, &table, procedure, need_unwind_info, probe);
    probe->covered = result == 0;
    if (ARCH_SIGNS_RETURN_ADDRESSES && probe->covered && procedure->unwind_info != NULL) {
        probe->instructions = *(const struct instruction_ranges *)procedure->unwind_info;
        probe->chunk_address = NO_CHUNK;
    }
    return result == 0 ? 0 : -UNW_EINVAL;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *procedure, void *argument)
{
    (void)space;
    (void)procedure;
    (void)argument;
}

static int find_no_dynamic_code(unw_addr_space_t space, unw_word_t *list, void *argument)
{
    (void)space;
    (void)argument;
    *list = 0;
    return -UNW_ENOINFO;
}

/* libunwind 1.8 for aarch64 calls this without checking that there is one. */
static int find_no_name(unw_addr_space_t space, unw_word_t pc, char *name, size_t size,
                        unw_word_t *offset, void *argument)
{
    (void)space, (void)pc, (void)argument;
    if (size > 0) {
        name[0] = '\0';
    }
    *offset = 0;
    return -UNW_ENOINFO;
}

unw_accessors_t rule_accessors(void)
{
    return (unw_accessors_t){
        .find_proc_info = find_procedure,
        .put_unwind_info = release_procedure,
        .get_dyn_info_list_addr = find_no_dynamic_code,
        .access_mem = access_memory,
        .access_reg = access_register,
        .get_proc_name = find_no_name,
    };
}

void rule_use_library(const struct libunwind *library)
{
    atomic_store(&loaded_library, library);
}

bool rule_has_library(void)
{
    return atomic_load(&loaded_library) != NULL;
}

/* A symbolic value as a base and an offset. It has no base if a rule cannot express it. */
static struct place place_of(unw_word_t value, unw_word_t caller_sp)
{
    size_t symbol = symbol_of(value);
    enum rule_base base = symbol == SYMBOL_SP   ? RULE_BASE_SP
                          : symbol == SYMBOL_FP ? RULE_BASE_FP
                          : symbol >= SYMBOL_FIRST_LOAD && symbol == symbol_of(caller_sp)
                              ? RULE_BASE_CALLER_SP
                              : RULE_BASE_NONE;
    int64_t bytes =
        (int64_t)(value - (base == RULE_BASE_CALLER_SP ? caller_sp : symbol_value(symbol)));
    int64_t limit = WORD_SIZE << (RULE_OFFSET_BITS - 1);
    bool fits = bytes % WORD_SIZE == 0 && bytes > -limit && bytes < limit;
    return (struct place){fits ? base : RULE_BASE_NONE, bytes / WORD_SIZE};
}

/* Where a symbolic value was loaded from. */
static struct place source_of(const struct probe *probe, unw_word_t value, unw_word_t caller_sp)
{
    size_t index = symbol_of(value) - SYMBOL_FIRST_LOAD;
    if (index >= probe->load_count || value != symbol_value(symbol_of(value))) {
        return (struct place){RULE_BASE_NONE, 0};
    }
    return place_of(probe->loaded_from[index], caller_sp);
}

static union rule express(const struct probe *probe, unw_word_t sp, unw_word_t pc, unw_word_t fp)
{
    bool sp_is_saved = symbol_of(sp) >= SYMBOL_FIRST_LOAD;
    struct place sp_place = sp_is_saved ? source_of(probe, sp, 0) : place_of(sp, 0);
    struct place pc_place = source_of(probe, pc, sp);
    struct place fp_place = source_of(probe, fp, sp);
    union rule rule = {.bits = 0};
    bool pc_is_in_link = pc == symbol_value(SYMBOL_LINK);
    if ((pc_place.base != RULE_BASE_NONE || pc_is_in_link) &&
        (fp_place.base != RULE_BASE_NONE || fp == symbol_value(SYMBOL_FP))) {
        rule.sp_base = sp_place.base;
        rule.sp_is_saved = sp_is_saved;
        rule.sp_offset = sp_place.offset;
        rule.pc_is_in_link = pc_is_in_link;
        rule.pc_base = pc_place.base;
        rule.pc_offset = pc_place.offset;
        rule.fp_base = fp_place.base;
        rule.fp_offset = fp_place.offset;
    }
    return rule;
}

bool rule_learn(const struct module_range *module, uintptr_t pc, union rule *out)
{
    const struct libunwind *library = atomic_load(&loaded_library);
    struct probe probe = {
        .library = library, .module = module, .pc = pc, .chunk_address = NO_CHUNK};
    unw_cursor_t cursor;
    unw_word_t sp = 0;
    unw_word_t return_address = 0;
    unw_word_t fp = 0;
    int step = library->init_remote(&cursor, library->space, &probe);
    step = step == 0 ? library->step(&cursor) : -UNW_EINVAL;
    out->bits = 0;
    if (step == 0 && probe.covered) {
        out->sp_base = RULE_BASE_SP;
    } else if (step > 0 && probe.covered && library->get_reg(&cursor, UNW_REG_SP, &sp) == 0 &&
               library->get_reg(&cursor, UNW_REG_IP, &return_address) == 0 &&
               library->get_reg(&cursor, ARCH_DWARF_FP, &fp) == 0) {
        *out = express(&probe, sp, return_address, fp);
    }
    return !probe.faulted;
}
