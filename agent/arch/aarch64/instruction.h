/* Reads and writes aarch64 instructions, each of which is one 32-bit word. */
#ifndef AGENT_ARCH_AARCH64_INSTRUCTION_H
#define AGENT_ARCH_AARCH64_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

#define INSTRUCTION_BYTES ((uintptr_t)4)
#define ADRP_PAGE_BITS 12

#define REGISTER_THREAD 28 /* in HotSpot's code */
#define REGISTER_LINK 30
#define REGISTER_ZERO 31 /* in most instructions; in the others this number is sp */

/* The instruction `index` places from `pc`. */
static inline uint32_t instruction_at(uintptr_t pc, int index)
{
    return ((const uint32_t *)pc)[index];
}

static inline uint32_t bits_of(uint32_t word, int lowest, int count)
{
    return word >> lowest & ((UINT32_C(1) << count) - 1);
}

/* In two's complement, so that it can be added to an address. */
static inline uintptr_t signed_bits_of(uint32_t word, int lowest, int count)
{
    uintptr_t sign = (uintptr_t)1 << (count - 1);
    return (bits_of(word, lowest, count) ^ sign) - sign;
}

/* The register that is written, loaded or stored. */
static inline uint32_t target_register(uint32_t word)
{
    return bits_of(word, 0, 5);
}

/* The first operand, the base of an address, or the register that a branch goes through. */
static inline uint32_t source_register(uint32_t word)
{
    return bits_of(word, 5, 5);
}

static inline bool is_adr(uint32_t word)
{
    return (word & 0x9f000000) == 0x10000000;
}

static inline bool is_adrp(uint32_t word)
{
    return (word & 0x9f000000) == 0x90000000;
}

/* What an adr or adrp at `pc` computes. */
static inline uintptr_t adr_value(uint32_t word, uintptr_t pc)
{
    uintptr_t distance = signed_bits_of(word, 5, 19) << 2 | bits_of(word, 29, 2);
    return is_adrp(word) ? ((pc >> ADRP_PAGE_BITS) + distance) << ADRP_PAGE_BITS : pc + distance;
}

static inline bool is_adr_into_link(uint32_t word)
{
    return is_adr(word) && target_register(word) == REGISTER_LINK;
}

/* b and bl. */
static inline bool is_direct_branch(uint32_t word)
{
    return (word & 0x7c000000) == 0x14000000;
}

/* b.cond, cbz and cbnz, which have 19 bits of distance. */
static inline bool is_conditional_branch(uint32_t word)
{
    return (word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000;
}

/* tbz and tbnz, which have 14. */
static inline bool is_test_branch(uint32_t word)
{
    return (word & 0x7e000000) == 0x36000000;
}

/* bl, and blr with or without authentication. */
static inline bool is_call(uint32_t word)
{
    return (word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000;
}

/* A load from an address near the pc. */
static inline bool is_literal_load(uint32_t word)
{
    return (word & 0x3b000000) == 0x18000000;
}

/* nop, bti, and the instructions that sign or check the link register. */
static inline bool is_hint(uint32_t word)
{
    return (word & 0xfffff01f) == 0xd503201f;
}

#endif
