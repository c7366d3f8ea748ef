#include "agent/arch/detour.h"

#include <string.h>

#include "agent/arch/x86_64/instruction.h"

#define NEAR_JUMP 0xe9
#define NEAR_JUMP_BYTES 5
#define ENDBR64 (OPCODE_TWO_BYTE + 0x1e)
#define PXOR (OPCODE_TWO_BYTE + 0xef)

/* jmp [rip], followed by the address. */
static uint8_t *write_far_jump(uint8_t *code, uintptr_t target)
{
    static const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0};
    memcpy(code, jump, sizeof jump);
    memcpy(code + sizeof jump, &target, sizeof target);
    return code + sizeof jump + sizeof target;
}

/* push, mov, lea, add, xor and arithmetic with a constant mean the same at any address. */
static bool is_movable(const struct instruction *op)
{
    int opcode = op->opcode;
    bool is_plain = (opcode & ~7) == 0x50 || (opcode & ~7) == 0xb8 || opcode == 0x89 ||
                    opcode == 0x8b || opcode == 0x8d || opcode == 0x01 || opcode == 0x31 ||
                    opcode == 0x81 || opcode == 0x83 || opcode == ENDBR64 || opcode == PXOR;
    return is_plain && op->base != REGISTER_RIP;
}

bool arch_detour_build(struct detour *detour, uintptr_t function, uintptr_t hook, uint8_t *island)
{
    const uint8_t *code = (const uint8_t *)function;
    size_t moved = 0;
    while (moved < NEAR_JUMP_BYTES) {
        struct instruction op;
        if (!instruction_decode(&op, code + moved) || !is_movable(&op)) {
            return false;
        }
        moved += (size_t)op.length;
    }
    uint8_t *original = write_far_jump(island, hook);
    memcpy(original, code, moved);
    write_far_jump(original + moved, function + moved);
    detour->original = (uintptr_t)original;

    uint8_t patch[sizeof detour->first_word];
    int32_t distance = (int32_t)((uintptr_t)island - (function + NEAR_JUMP_BYTES));
    memcpy(patch, code, sizeof patch);
    patch[0] = NEAR_JUMP;
    memcpy(patch + 1, &distance, sizeof distance);
    memcpy(&detour->first_word, patch, sizeof patch);
    return function % sizeof detour->first_word == 0;
}
