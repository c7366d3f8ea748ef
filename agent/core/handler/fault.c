#include "agent/core/handler/fault.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "agent/arch/arch.h"

#define MAX_GUARDS 64

/* A guard is found by its thread's id, as thread-local storage may allocate on first use. */
struct guard {
    _Alignas(64) _Atomic(pthread_t) owner;
    jmp_buf *recovery;
};

struct copy {
    void *out;
    const void *from;
    size_t size;
};

static struct guard guards[MAX_GUARDS];
static _Atomic uint64_t guards_in_use;
static struct sigaction jvm_segv_action;
static struct sigaction jvm_bus_action;

static void recover(void *recovery)
{
    _longjmp(*(jmp_buf *)recovery, 1);
}

/* The stack grows down, so the innermost of nested guards has the lowest address. */
static jmp_buf *innermost_recovery(void)
{
    jmp_buf *innermost = NULL;
    pthread_t self = pthread_self();
    for (uint64_t left = atomic_load(&guards_in_use); left != 0; left &= left - 1) {
        struct guard *guard = &guards[__builtin_ctzll(left)];
        if (atomic_load(&guard->owner) == self &&
            (innermost == NULL || (uintptr_t)guard->recovery < (uintptr_t)innermost)) {
            innermost = guard->recovery;
        }
    }
    return innermost;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    bool from_kernel = info->si_code > 0;
    jmp_buf *recovery = from_kernel ? innermost_recovery() : NULL;
    if (recovery != NULL) {
        /* Returning, and not jumping from here, lets the kernel restore the signal mask. */
        arch_redirect(context, recover, recovery);
        return;
    }
    const struct sigaction *previous = number == SIGSEGV ? &jvm_segv_action : &jvm_bus_action;
    if (previous->sa_handler == SIG_DFL || previous->sa_handler == SIG_IGN) {
        sigaction(number, previous, NULL);
    } else if ((previous->sa_flags & SA_SIGINFO) != 0) {
        previous->sa_sigaction(number, info, context);
    } else {
        previous->sa_handler(number);
    }
}

static void install(int number, struct sigaction *previous)
{
    sigaction(number, NULL, previous);
    struct sigaction action = *previous;
    action.sa_sigaction = on_fault;
    action.sa_flags |= SA_SIGINFO;
    sigaction(number, &action, NULL);
}

void fault_handlers_install(void)
{
    static atomic_flag installed = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&installed)) {
        install(SIGSEGV, &jvm_segv_action);
        install(SIGBUS, &jvm_bus_action);
    }
}

static struct guard *guard_acquire(void)
{
    uint64_t used = atomic_load_explicit(&guards_in_use, memory_order_relaxed);
    while (used != UINT64_MAX) {
        int index = __builtin_ctzll(~used);
        if (atomic_compare_exchange_weak(&guards_in_use, &used, used | UINT64_C(1) << index)) {
            return &guards[index];
        }
    }
    return NULL;
}

static void guard_release(struct guard *guard)
{
    atomic_store_explicit(&guard->owner, 0, memory_order_release);
    atomic_fetch_and(&guards_in_use, ~(UINT64_C(1) << (guard - guards)));
}

bool fault_guard(void (*work)(void *), void *argument)
{
    struct guard *volatile guard = guard_acquire();
    if (guard == NULL) {
        return false;
    }
    jmp_buf recovery;
    if (_setjmp(recovery) != 0) {
        guard_release(guard);
        return false;
    }
    guard->recovery = &recovery;
    atomic_store_explicit(&guard->owner, pthread_self(), memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    work(argument);
    guard_release(guard);
    return true;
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
