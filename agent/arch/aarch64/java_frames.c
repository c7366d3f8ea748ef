#include "agent/arch/java_frames.h"

#include <ucontext.h>

#include "agent/arch/aarch64/instruction.h"

#define WORD 8
#define REGISTER_BYTECODE_POINTER 22
#define ZGC_SHIFT 16

struct arch_frame_slots arch_frame_slots(int jdk_version)
{
    /* JDK 9 put the method's class mirror into the frame, and a second word to keep it aligned. */
    int mirror = jdk_version > 8 ? 2 * WORD : 0;
    return (struct arch_frame_slots){
        .return_address = -WORD,
        .saved_fp = -2 * WORD,
        .frame_end = 2 * WORD,
        .sender_sp = -WORD,
        .method = -3 * WORD,
        .locals = -6 * WORD - mirror,
        .bytecode_pointer = -7 * WORD - mirror,
        .call_wrapper = -8 * WORD,
    };
}

bool arch_is_tested_jdk(int jdk_version)
{
    return jdk_version == 17 || jdk_version == 21 || jdk_version == 25;
}

uintptr_t arch_bytecode_pointer(const void *context)
{
    return ((const ucontext_t *)context)->uc_mcontext.regs[REGISTER_BYTECODE_POINTER];
}

bool arch_is_return_barrier(uintptr_t pc)
{
    return (instruction_at(pc, 0) & 0xffc003ff) == 0xf9400388 && /* ldr x8, [x28, #n] */
           instruction_at(pc, 1) == 0x9100011f;                  /* mov sp, x8 */
}

/* The slow path puts that place into the link register, and jumps. */
uintptr_t arch_place_after_slow_path(uintptr_t pc, uintptr_t start, uintptr_t end)
{
    for (uintptr_t at = pc; pc > start && at < end; at += INSTRUCTION_BYTES) {
        uint32_t word = instruction_at(at, 0);
        if (is_adr_into_link(word) && adr_value(word, at) == pc) {
            return pc;
        }
    }
    return 0;
}

uintptr_t arch_zgc_address(uintptr_t reference)
{
    return reference >> ZGC_SHIFT;
}
