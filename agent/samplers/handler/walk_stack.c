#include "agent/samplers/handler/walk_stack.h"

#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "agent/arch/arch.h"

struct call {
    void (*work)(void *);
    void *argument;
};

static uint8_t *stacks;
static struct core_pool stacks_in_use;

void walk_stacks_configure(uint8_t *memory)
{
    stacks = memory;
}

bool has_alternate_stack(const void *context)
{
    return ((const ucontext_t *)context)->uc_stack.ss_size != 0;
}

/*
 * Once the thread has left its alternate stack, the kernel takes that stack to be free. A fault in
 * the walk would be delivered at its top, over the registers that our own signal saved there.
 */
static void call_without_alternate_stack(void *argument)
{
    const struct call *call = argument;
    stack_t alternate;
    if (syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, &alternate) == 0) {
        call->work(call->argument);
        syscall(SYS_sigaltstack, &alternate, NULL);
    }
}

bool walk_stack_run(void (*work)(void *), void *argument, bool has_alternate)
{
    int number = core_pool_take(&stacks_in_use);
    if (number < 0) {
        return false;
    }
    uint8_t *top = stacks + (size_t)(number + 1) * WALK_STACK_BYTES;
    if (has_alternate) {
        arch_call_on_stack(top, call_without_alternate_stack, &(struct call){work, argument});
    } else {
        arch_call_on_stack(top, work, argument);
    }
    core_pool_give_back(&stacks_in_use, number);
    return true;
}
