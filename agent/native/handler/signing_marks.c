#include "agent/native/handler/signing_marks.h"

#define CFA_NOP 0x00
#define CFA_NEGATE_RA_STATE_WITH_PC 0x2c
#define CFA_NEGATE_RA_STATE 0x2d
/* From this opcode on, the low six bits are an operand. Only DW_CFA_offset has a second one. */
#define FIRST_SHORT_OPCODE 0x40
#define CFA_OFFSET 0x80
#define LEB_MORE 0x80
#define LEB_BITS 7

/* In bytes of a fixed size, then numbers in LEB128, of which the last may be a block's length. */
static const struct operands {
    uint8_t bytes, numbers, has_block;
} OPERANDS[FIRST_SHORT_OPCODE] = {
    [0x02] = {1, 0, 0}, [0x03] = {2, 0, 0}, [0x04] = {4, 0, 0}, [0x05] = {0, 2, 0},
    [0x06] = {0, 1, 0}, [0x07] = {0, 1, 0}, [0x08] = {0, 1, 0}, [0x09] = {0, 2, 0},
    [0x0c] = {0, 2, 0}, [0x0d] = {0, 1, 0}, [0x0e] = {0, 1, 0}, [0x0f] = {0, 1, 1},
    [0x10] = {0, 2, 1}, [0x11] = {0, 2, 0}, [0x12] = {0, 2, 0}, [0x13] = {0, 1, 0},
    [0x14] = {0, 2, 0}, [0x15] = {0, 2, 0}, [0x16] = {0, 2, 1}, [0x2e] = {0, 1, 0},
    [0x2f] = {0, 2, 0},
};

static uintptr_t read_number(uintptr_t *at)
{
    uintptr_t number = 0;
    uint8_t byte = LEB_MORE;
    for (int shift = 0; (byte & LEB_MORE) != 0 && shift < 32; shift += LEB_BITS) {
        byte = *(const uint8_t *)(*at)++;
        number |= (uintptr_t)(byte & ~LEB_MORE) << shift;
    }
    return number;
}

static uintptr_t skip_instruction(uintptr_t at)
{
    uint8_t opcode = *(const uint8_t *)at;
    struct operands operands = {.numbers = (opcode & 0xc0) == CFA_OFFSET};
    if (opcode < FIRST_SHORT_OPCODE) {
        operands = OPERANDS[opcode];
    }
    at += 1U + operands.bytes;
    uintptr_t last = 0;
    for (int i = 0; i < operands.numbers; i++) {
        last = read_number(&at);
    }
    return operands.has_block ? at + last : at;
}

void signing_marks_hide(void *argument)
{
    const struct signing_marks *marks = argument;
    uintptr_t copy_end = marks->copied_from + marks->copy_size;
    for (uintptr_t at = marks->start; at < marks->end && at < copy_end; at = skip_instruction(at)) {
        uint8_t opcode = *(const uint8_t *)at;
        if (at >= marks->copied_from &&
            (opcode == CFA_NEGATE_RA_STATE || opcode == CFA_NEGATE_RA_STATE_WITH_PC)) {
            marks->copy[at - marks->copied_from] = CFA_NOP;
        }
    }
}
