#include "agent/arch/native_code.h"

#include <signal.h>

#include "agent/arch/aarch64/instruction.h"
#include "agent/arch/arch.h"

#define LOAD_SIGRETURN_NUMBER 0xd2801168
#define SYSTEM_CALL 0xd4000001
#define JUMP_TO_X17 0xd61f0220
#define PUSH_X16_AND_LINK 0xa9bf7bf0
#define MAX_PLT_INSTRUCTIONS 6

/* A stub puts the address of its slot in the global offset table in x16, and the slot in x17. */
static bool prepares_plt_jump(uint32_t word)
{
    return is_hint(word) || (is_adrp(word) && target_register(word) == 16) ||
           (word & 0xffc003ff) == 0xf9400211 || (word & 0xffc003ff) == 0x91000210;
}

bool arch_step_out_of_plt(struct machine_frame *frame)
{
    int after = 0;
    while (after < MAX_PLT_INSTRUCTIONS && prepares_plt_jump(instruction_at(frame->pc, after))) {
        after++;
    }
    if (frame->link == 0 || instruction_at(frame->pc, after) != JUMP_TO_X17) {
        return false;
    }
    int before = -1;
    while (before > -MAX_PLT_INSTRUCTIONS && prepares_plt_jump(instruction_at(frame->pc, before))) {
        before--;
    }
    /* The stub for lazy binding has pushed two words. */
    frame->sp += instruction_at(frame->pc, before) == PUSH_X16_AND_LINK ? 2 * sizeof frame->sp : 0;
    frame->pc = frame->link;
    frame->link = 0;
    return true;
}

/* The kernel has put a siginfo_t on the stack, and a ucontext_t above it. */
bool arch_step_out_of_signal(struct machine_frame *frame)
{
    int first = instruction_at(frame->pc, 0) == SYSTEM_CALL ? -1 : 0;
    if (instruction_at(frame->pc, first) != LOAD_SIGRETURN_NUMBER ||
        instruction_at(frame->pc, first + 1) != SYSTEM_CALL) {
        return false;
    }
    struct machine_frame interrupted = arch_interrupted_frame((const siginfo_t *)frame->sp + 1);
    if (interrupted.sp <= frame->sp) {
        return false;
    }
    *frame = interrupted;
    return true;
}
