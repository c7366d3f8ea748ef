/* See agent/arch/processor.h. */
#ifndef AGENT_ARCH_X86_64_PROCESSOR_H
#define AGENT_ARCH_X86_64_PROCESSOR_H

#include <stdint.h>

#define ARCH_HAS_LINK_REGISTER 0
#define ARCH_KEEPS_ORDER_OF_STORES 1
#define ARCH_SIGNS_RETURN_ADDRESSES 0
#define ARCH_REGISTERS 16
#define ARCH_SP 4
#define ARCH_FP 5
#define ARCH_DWARF_PC 16
#define ARCH_DWARF_FP 6
#define ARCH_DWARF_LINK (-1)
#define TRACE_MAX_STORES 56
#define DETOUR_REACH_BYTES (INT64_C(1) << 30)

typedef uint64_t detour_word;

static inline uintptr_t arch_strip_signature(uintptr_t address)
{
    return address;
}

#endif
