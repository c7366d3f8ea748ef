/* A branch takes the place of the function's first instruction, which moves to the island. */
#include "agent/arch/detour.h"

#include <stddef.h>
#include <string.h>

#include "agent/arch/aarch64/instruction.h"

#define BRANCH 0x14000000
#define BRANCH_DISTANCE_BITS 26
/* A function may not count on x16 at its entry, as the linker's stubs use it too. */
#define LOAD_X16_FROM_HOOK 0x58000090
#define JUMP_TO_X16 0xd61f0200

struct island {
    uint32_t to_hook[2];
    uint32_t moved;
    uint32_t back;
    uint64_t hook;
};

/* Returns 0 if the target is out of reach. */
static uint32_t branch_to(uintptr_t target, uintptr_t pc)
{
    uint32_t distance = (uint32_t)((target - pc) / INSTRUCTION_BYTES);
    uint32_t word = BRANCH | bits_of(distance, 0, BRANCH_DISTANCE_BITS);
    uintptr_t reached = pc + signed_bits_of(word, 0, BRANCH_DISTANCE_BITS) * INSTRUCTION_BYTES;
    return reached == target ? word : 0;
}

/* The instruction that does at `to` what `word` does at `from`, or 0 if there is none. */
static uint32_t move_instruction(uint32_t word, uintptr_t from, uintptr_t to)
{
    if (is_adrp(word)) {
        uintptr_t page = adr_value(word, from);
        uint32_t pages = (uint32_t)((page >> ADRP_PAGE_BITS) - (to >> ADRP_PAGE_BITS));
        uint32_t moved =
            (word & 0x9f00001f) | bits_of(pages, 0, 2) << 29 | bits_of(pages, 2, 19) << 5;
        return adr_value(moved, to) == page ? moved : 0;
    }
    bool is_breakpoint = (word & 0xff000000) == 0xd4000000;
    bool uses_pc = is_adr(word) || is_literal_load(word) || is_direct_branch(word) ||
                   is_conditional_branch(word) || is_test_branch(word);
    return uses_pc || is_breakpoint ? 0 : word;
}

bool arch_detour_build(struct detour *detour, uintptr_t function, uintptr_t hook, uint8_t *island)
{
    uintptr_t original = (uintptr_t)island + offsetof(struct island, moved);
    struct island code = {
        .to_hook = {LOAD_X16_FROM_HOOK, JUMP_TO_X16},
        .moved = move_instruction(instruction_at(function, 0), function, original),
        .back = branch_to(function + INSTRUCTION_BYTES, original + INSTRUCTION_BYTES),
        .hook = hook,
    };
    memcpy(island, &code, sizeof code);
    detour->original = original;
    detour->first_word = branch_to((uintptr_t)island, function);
    return code.moved != 0 && code.back != 0 && detour->first_word != 0;
}
