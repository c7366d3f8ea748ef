#include "agent/arch/java_frames.h"

#include <string.h>
#include <ucontext.h>

#define WORD 8

struct arch_frame_slots arch_frame_slots(int jdk_version)
{
    /* JDK 9 put the method's class mirror into the frame. */
    int mirror = jdk_version > 8 ? WORD : 0;
    return (struct arch_frame_slots){
        .return_address = -WORD,
        .saved_fp = -2 * WORD,
        .frame_end = 2 * WORD,
        .sender_sp = -WORD,
        .method = -3 * WORD,
        .locals = -6 * WORD - mirror,
        .bytecode_pointer = -7 * WORD - mirror,
    };
}

uintptr_t arch_bytecode_pointer(const void *context)
{
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_R13];
}

bool arch_is_return_barrier(uintptr_t pc)
{
    static const uint8_t load_sp_from_thread[] = {0x49, 0x8b, 0xa7}; /* mov rsp, [r15 + n] */
    return memcmp((const void *)pc, load_sp_from_thread, sizeof load_sp_from_thread) == 0;
}
