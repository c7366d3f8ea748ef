/*
 * The constants and inline functions of the processor that the agent is built for:
 *
 * ARCH_HAS_LINK_REGISTER  whether a call leaves its return address in a register, not on the stack
 * ARCH_KEEPS_ORDER_OF_STORES  whether others see a thread's plain stores in the order it made them
 * ARCH_SIGNS_RETURN_ADDRESSES  whether code may do so, as with pointer authentication
 * ARCH_REGISTERS, ARCH_SP, ARCH_FP  how many general registers there are, and the numbers of two
 * ARCH_DWARF_PC, ARCH_DWARF_FP, ARCH_DWARF_LINK  libunwind's numbers, or -1 for no such register
 * TRACE_MAX_STORES  the words that one path of a trace may write
 * DETOUR_REACH_BYTES, detour_word  how far the jump of a detour leads, and the word that holds it
 * arch_strip_signature(address)  a return address without the signature that it may carry
 */
#ifndef AGENT_ARCH_PROCESSOR_H
#define AGENT_ARCH_PROCESSOR_H

#if defined(__x86_64__)
#include "agent/arch/x86_64/processor.h"
#elif defined(__aarch64__)
#include "agent/arch/aarch64/processor.h"
#endif

#endif
