#include "agent/arch/arch.h"

#include <ucontext.h>

#define RED_ZONE_BYTES 128
#define STACK_ALIGNMENT 16

struct machine_frame arch_interrupted_frame(const void *context)
{
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    return (struct machine_frame){
        .pc = (uintptr_t)registers[REG_RIP],
        .sp = (uintptr_t)registers[REG_RSP],
        .fp = (uintptr_t)registers[REG_RBP],
    };
}

void arch_set_interrupted_frame(void *context, struct machine_frame frame)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    registers[REG_RIP] = (greg_t)frame.pc;
    registers[REG_RSP] = (greg_t)frame.sp;
    registers[REG_RBP] = (greg_t)frame.fp;
}

void arch_redirect(void *context, void (*function)(void *), void *argument)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    greg_t aligned = (registers[REG_RSP] - RED_ZONE_BYTES) & -STACK_ALIGNMENT;
    registers[REG_RSP] = aligned - (greg_t)sizeof(void *);
    registers[REG_RDI] = (greg_t)argument;
    registers[REG_RIP] = (greg_t)function;
}
