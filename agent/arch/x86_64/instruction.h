/* Splits x86-64 code into instructions. */
#ifndef AGENT_ARCH_X86_64_INSTRUCTION_H
#define AGENT_ARCH_X86_64_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

#define REGISTER_NONE (-1)
#define REGISTER_RIP (-2)
/* Added to an opcode that follows 0F, and to any vector or three-byte one. */
#define OPCODE_TWO_BYTE 0x100
#define OPCODE_OTHER 0x200

struct instruction {
    int length;
    int opcode;
    bool wide;      /* 64-bit operands */
    bool in_memory; /* the r/m operand is [base + index * scale + displacement] */
    int reg;        /* the ModRM register, or the opcode's extension in its low three bits */
    int base;       /* the r/m register, the memory operand's base, or the opcode's register */
    int index;
    int scale;
    int64_t displacement;
    int64_t immediate;
};

/* Returns false for an encoding that it does not know. */
bool instruction_decode(struct instruction *out, const uint8_t *code);

#endif
