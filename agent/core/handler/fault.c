#include "agent/core/handler/fault.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/arch/arch.h"
#include "agent/core/handler/per_core.h"

#define MAX_LAYERS 6

/* Where a call of fault_guard goes on after a fault. */
struct recovery {
    jmp_buf registers;
    uintptr_t stack_address; /* of nested calls, the innermost is the nearest above the fault */
};

/*
 * Each core has one, which a thread's nested calls share. It is found by its thread's id, as
 * thread-local storage may allocate on first use.
 */
struct guard {
    _Alignas(CORE_PLACE_ALIGNMENT) _Atomic(pthread_t) owner;
    struct recovery *volatile innermost; /* only the owner and its signal handlers use it */
};

/* The handlers that were in place when ours were installed, each time that they were. */
struct layer {
    struct sigaction previous_segv;
    struct sigaction previous_bus;
};

typedef void fault_handler(int number, siginfo_t *info, void *context);

/* The kernel's layout, which is not that of libc's struct sigaction. */
struct kernel_sigaction {
    fault_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

struct copy {
    void *out;
    const void *from;
    size_t size;
};

static struct guard guards[CORE_PLACES];
static struct layer layers[MAX_LAYERS];
static atomic_int layer_count;
/* Our first one; or, under libjsig, the JVM's, which stays first and passes faults on to ours. */
static fault_handler *_Atomic chaining_handler;
static atomic_bool is_first_place_wanted;

static void recover(void *recovery)
{
    _longjmp(((struct recovery *)recovery)->registers, 1);
}

static struct recovery *innermost_recovery(uintptr_t sp)
{
    struct recovery *innermost = NULL;
    pthread_t self = pthread_self();
    for (const struct guard *guard = guards; guard < guards + CORE_PLACES; guard++) {
        /* Only this thread's own stores matter, and each of the JVM's traps comes through here. */
        bool is_own = atomic_load_explicit(&guard->owner, memory_order_relaxed) == self;
        struct recovery *each = is_own ? guard->innermost : NULL;
        if (each != NULL &&
            (innermost == NULL || each->stack_address - sp < innermost->stack_address - sp)) {
            innermost = each;
        }
    }
    return innermost;
}

static void on_fault(const struct layer *layer, int number, siginfo_t *info, void *context)
{
    bool from_kernel = info->si_code > 0;
    struct recovery *recovery =
        from_kernel ? innermost_recovery(arch_interrupted_frame(context).sp) : NULL;
    if (recovery != NULL) {
        /* Returning, and not jumping from here, lets the kernel restore the signal mask. */
        arch_redirect(context, recover, recovery);
        return;
    }
    const struct sigaction *previous =
        number == SIGSEGV ? &layer->previous_segv : &layer->previous_bus;
    if (previous->sa_handler == SIG_DFL || previous->sa_handler == SIG_IGN) {
        sigaction(number, previous, NULL);
    } else if ((previous->sa_flags & SA_SIGINFO) != 0) {
        previous->sa_sigaction(number, info, context);
    } else {
        previous->sa_handler(number);
    }
}

/* Each layer has its own function, as a library between two of them passes faults to the lower. */
#define LAYER_HANDLER(index)                                                                       \
    static void on_fault_##index(int number, siginfo_t *info, void *context)                       \
    {                                                                                              \
        on_fault(&layers[index], number, info, context);                                           \
    }
LAYER_HANDLER(0)
LAYER_HANDLER(1)
LAYER_HANDLER(2)
LAYER_HANDLER(3)
LAYER_HANDLER(4)
LAYER_HANDLER(5)

static fault_handler *const layer_handlers[MAX_LAYERS] = {
    on_fault_0, on_fault_1, on_fault_2, on_fault_3, on_fault_4, on_fault_5,
};

/* It keeps the flags, as the handler below may depend on SA_ONSTACK. */
static void install(int number, int index, struct sigaction *previous)
{
    sigaction(number, NULL, previous);
    struct sigaction action = *previous;
    action.sa_sigaction = layer_handlers[index];
    action.sa_flags |= SA_SIGINFO;
    sigaction(number, &action, NULL);
}

/* Not through sigaction, which the JDK's libjsig replaces with a function that takes a lock. */
static fault_handler *handler_in_kernel(void)
{
    struct kernel_sigaction action = {0};
    syscall(SYS_rt_sigaction, SIGSEGV, NULL, &action, sizeof action.mask);
    return action.handler;
}

static void add_layer(void)
{
    int index = atomic_load(&layer_count);
    if (index < MAX_LAYERS) {
        install(SIGSEGV, index, &layers[index].previous_segv);
        install(SIGBUS, index, &layers[index].previous_bus);
        atomic_store(&layer_count, index + 1);
    }
}

void fault_handlers_install(void)
{
    if (atomic_load(&layer_count) == 0) {
        add_layer();
        atomic_store(&chaining_handler, handler_in_kernel());
    }
}

static bool is_first(void)
{
    fault_handler *first = handler_in_kernel();
    for (int i = 0; i < MAX_LAYERS; i++) {
        if (first == layer_handlers[i]) {
            return true;
        }
    }
    return first == atomic_load(&chaining_handler);
}

bool fault_handlers_are_first(void)
{
    bool result = is_first();
    if (!result) {
        atomic_store(&is_first_place_wanted, true);
    }
    return result;
}

void fault_handlers_return_to_front(void)
{
    if (atomic_exchange(&is_first_place_wanted, false) && !is_first()) {
        add_layer();
    }
}

static bool run_guarded(struct guard *guard, void (*work)(void *), void *argument)
{
    struct recovery *outer = guard->innermost;
    struct recovery recovery;
    recovery.stack_address = (uintptr_t)__builtin_frame_address(0);
    if (_setjmp(recovery.registers) != 0) {
        guard->innermost = outer;
        return false;
    }
    atomic_signal_fence(memory_order_seq_cst);
    guard->innermost = &recovery;
    atomic_signal_fence(memory_order_seq_cst);
    work(argument);
    atomic_signal_fence(memory_order_seq_cst);
    guard->innermost = outer;
    return true;
}

/* Another core's guard is borrowed only if a thread was preempted while it held this one's. */
bool fault_guard(void (*work)(void *), void *argument)
{
    pthread_t self = pthread_self();
    int first = core_place();
    for (int i = 0; i < CORE_PLACES; i++) {
        struct guard *guard = &guards[(first + i) % CORE_PLACES];
        pthread_t owner = atomic_load_explicit(&guard->owner, memory_order_relaxed);
        if (owner == self) {
            return run_guarded(guard, work, argument);
        }
        if (owner == 0 && atomic_compare_exchange_strong(&guard->owner, &owner, self)) {
            bool has_survived = run_guarded(guard, work, argument);
            atomic_store_explicit(&guard->owner, 0, memory_order_release);
            return has_survived;
        }
    }
    return false;
}

static void copy_unguarded(void *argument)
{
    struct copy *copy = argument;
    memcpy(copy->out, copy->from, copy->size);
}

bool fault_copy(void *out, uintptr_t address, size_t size)
{
    struct copy copy = {out, (const void *)address, size};
    return fault_guard(copy_unguarded, &copy);
}
