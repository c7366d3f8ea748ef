#include "agent/arch/arch.h"

#include <ucontext.h>

#include "agent/arch/aarch64/instruction.h"
#include "agent/arch/processor.h"

#define STACK_ALIGNMENT 16
/* In pstate: an indirect branch has just been taken, and its target must be marked as one. */
#define BRANCH_TYPE_BITS (UINT64_C(3) << 10)

struct machine_frame arch_interrupted_frame(const void *context)
{
    const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
    return (struct machine_frame){
        .pc = machine->pc,
        .sp = machine->sp,
        .fp = machine->regs[ARCH_FP],
        .link = arch_strip_signature(machine->regs[REGISTER_LINK]),
    };
}

void arch_set_interrupted_frame(void *context, struct machine_frame frame)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    machine->pc = frame.pc;
    machine->sp = frame.sp;
    machine->regs[ARCH_FP] = frame.fp;
    machine->regs[REGISTER_LINK] = frame.link;
}

void arch_redirect(void *context, void (*function)(void *), void *argument)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    machine->sp -= machine->sp % STACK_ALIGNMENT;
    machine->regs[0] = (uintptr_t)argument;
    machine->pc = (uintptr_t)function;
    machine->pstate &= ~BRANCH_TYPE_BITS;
}
