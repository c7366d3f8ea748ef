/* See agent/arch/processor.h. */
#ifndef AGENT_ARCH_AARCH64_PROCESSOR_H
#define AGENT_ARCH_AARCH64_PROCESSOR_H

#include <stdint.h>

#define ARCH_HAS_LINK_REGISTER 1
#define ARCH_KEEPS_ORDER_OF_STORES 0
#define ARCH_SIGNS_RETURN_ADDRESSES 1
#define ARCH_REGISTERS 32
#define ARCH_SP 31
#define ARCH_FP 29
#define ARCH_DWARF_PC 32
#define ARCH_DWARF_FP 29
#define ARCH_DWARF_LINK 30
#define TRACE_MAX_STORES 160
/* Half of what a branch reaches, as the functions of one library share an island. */
#define DETOUR_REACH_BYTES (INT64_C(1) << 26)

typedef uint32_t detour_word;

/* The hint is xpaclri, which does nothing on a processor without pointer authentication. */
static inline uintptr_t arch_strip_signature(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint #7" : "+r"(link));
    return link;
}

#endif
