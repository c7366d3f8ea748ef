#include "agent/arch/java_frames.h"

#include <string.h>
#include <ucontext.h>

#include "agent/arch/trace.h"
#include "agent/arch/x86_64/instruction.h"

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
        .call_wrapper = -6 * WORD,
    };
}

bool arch_is_tested_jdk(int jdk_version)
{
    return jdk_version == 8 || jdk_version == 11 || jdk_version == 17 ||
           (jdk_version >= 20 && jdk_version <= 25);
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

/* The call is followed by a jump back. */
uintptr_t arch_place_after_slow_path(uintptr_t pc, uintptr_t start, uintptr_t end)
{
    (void)end;
    struct instruction op;
    bool is_jump = arch_follows_call(pc) && instruction_decode(&op, (const uint8_t *)pc) &&
                   (op.opcode == 0xe9 || op.opcode == 0xeb);
    uintptr_t target = is_jump ? pc + (uintptr_t)op.length + (uintptr_t)op.immediate : 0;
    return target > start && target < pc ? target : 0;
}

/* The shift is 13 to 16 bits, and ends after whichever of these bits is set. */
uintptr_t arch_zgc_address(uintptr_t reference)
{
    uintptr_t shift_bits = reference & 0xF000;
    return shift_bits != 0 ? reference >> (__builtin_ctzl(shift_bits) + 1) : reference;
}
