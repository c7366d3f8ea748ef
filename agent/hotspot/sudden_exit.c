#include "agent/hotspot/sudden_exit.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/hotspot/handler/java_thread.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/imports.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/vm_tables.h"

#define EXIT_FLAG "ExitOnOutOfMemoryError"
#define CRASH_FLAG "CrashOnOutOfMemoryError"
#define OUT_OF_MEMORY_STATUS 3
/* Before it, a safepoint that has begun waits for each thread inside the JVM to answer. */
#define FIRST_JDK_THAT_POLLS_THREADS 13

static sudden_exit_listener *exit_listener;
static pid_t own_pid;
static const char *_Atomic ending_flag; /* the option that is ending the JVM, or NULL */
static _Atomic pid_t ending_thread;
static const volatile int *has_reported_out_of_memory;
static void (*answer_safepoint)(uintptr_t thread);
static void (**abort_hook)(void); /* the JVM's variable */
static void (*earlier_abort_hook)(void);
static int state_in_jvm, state_leaving_jvm;

bool jvm_has_run_out_of_memory(void)
{
    return has_reported_out_of_memory != NULL && *has_reported_out_of_memory != 0;
}

/*
 * The thread is inside the JVM, where it would hold up the next safepoint, and with that the
 * writer. It will never go back to the JVM, so it can count as blocked from here on.
 */
static void let_safepoints_pass(void)
{
    JNIEnv *env = NULL;
    if (!layout.knows_threads ||
        (*jvm.vm)->GetEnv(jvm.vm, (void **)&env, JNI_VERSION_1_6) != JNI_OK) {
        return;
    }
    struct java_thread thread = java_thread_of(env);
    atomic_int *state = (atomic_int *)(thread.address + (uintptr_t)layout.thread.state);
    if (atomic_load(state) != state_in_jvm) {
        return;
    }
    uintptr_t anchor = thread.address + (uintptr_t)layout.thread.anchor;
    *(uintptr_t *)(anchor + (uintptr_t)layout.anchor.pc) = java_anchor_frame(anchor).pc;
    if (answer_safepoint != NULL && state_leaving_jvm != ABSENT) {
        atomic_store(state, state_leaving_jvm);
        answer_safepoint(thread.address);
    }
    atomic_store(state, layout.thread.blocked);
}

/* While the listener waits, other threads run on and may exit too. The JVM's verdict must stand. */
static void yield_to_ending_thread(void)
{
    const char *flag = ending_flag;
    if (flag == NULL || ending_thread == (pid_t)syscall(SYS_gettid)) {
        return;
    }
    exit_listener(flag);
    if (strcmp(flag, EXIT_FLAG) == 0) {
        _exit(OUT_OF_MEMORY_STATUS);
    }
    while (true) {
        pause();
    }
}

/* A forked child comes through all of these too, and has no recording. */
static void report_out_of_memory(bool is_the_cause, const char *flag)
{
    if (getpid() != own_pid) {
        return;
    }
    yield_to_ending_thread();
    if (is_the_cause) {
        ending_thread = (pid_t)syscall(SYS_gettid);
        ending_flag = flag;
        let_safepoints_pass();
        exit_listener(flag);
    }
}

static void on_process_exit(void)
{
    if (getpid() == own_pid) {
        /* The ending thread may still be waiting in a safepoint, and not have named the flag. */
        exit_listener(ending_flag);
        yield_to_ending_thread();
    }
}

static void on_jvm_exit(int status)
{
    report_out_of_memory(status == OUT_OF_MEMORY_STATUS, EXIT_FLAG);
    exit(status); // NOLINT(concurrency-mt-unsafe)
}

/* Later JDKs skip the exit handlers. */
static void on_jvm_quick_exit(int status)
{
    report_out_of_memory(status == OUT_OF_MEMORY_STATUS, EXIT_FLAG);
    _exit(status);
}

/*
 * The JVM calls this after its crash report. The call to abort() would be too late: just before it
 * the JVM unmaps its own classes, and a thread that then loads one crashes too. After any other
 * crash nothing may move, as the core dump is the evidence.
 */
static void on_jvm_abort(void)
{
    report_out_of_memory(jvm_has_run_out_of_memory(), CRASH_FLAG);
    if (earlier_abort_hook != NULL) {
        earlier_abort_hook();
    }
}

/*
 * To report a crash, the JVM installs a handler that takes every fault for another crash. But Java
 * code faults on purpose: at a safepoint poll, in deoptimized code, on a division by zero. Such a
 * thread would sleep for good, and hold up the next safepoint and the writer. The usual handler
 * serves the report as well, so it stays.
 */
static int on_jvm_sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    bool is_fault = number == SIGSEGV || number == SIGILL || number == SIGFPE || number == SIGBUS;
    bool keeps_handler = is_fault && jvm_has_run_out_of_memory();
    return sigaction(number, keeps_handler ? NULL : action, previous);
}

static void find_symbols(void)
{
    const char *const names[] = {"_ZZ25report_java_out_of_memoryPKcE22out_of_memory_reported",
                                 "_ZN9Arguments11_abort_hookE",
                                 "_ZN20SafepointSynchronize5blockEP10JavaThread"};
    uintptr_t addresses[3] = {0};
    bool must_answer = layout.jdk_version < FIRST_JDK_THAT_POLLS_THREADS;
    vm_symbols_find(names, addresses, must_answer ? 3 : 2);
    has_reported_out_of_memory = (const int *)addresses[0];
    abort_hook = (void (**)(void))addresses[1];
    answer_safepoint = (void (*)(uintptr_t))addresses[2];
    state_in_jvm = vm_constant("_thread_in_vm");
    state_leaving_jvm = vm_constant("_thread_in_vm_trans");
}

void sudden_exit_watch(sudden_exit_listener *listener)
{
    if (exit_listener != NULL) {
        return;
    }
    exit_listener = listener;
    own_pid = getpid();
    find_symbols();
    atexit(on_process_exit);
    /* With both flags, the JVM crashes. */
    if (vm_flag_is_on(CRASH_FLAG)) {
        imports_redirect("sigaction", (void *)on_jvm_sigaction);
        if (abort_hook != NULL) {
            earlier_abort_hook = *abort_hook;
            *abort_hook = on_jvm_abort;
        }
    } else if (vm_flag_is_on(EXIT_FLAG)) {
        imports_redirect("exit", (void *)on_jvm_exit);
        imports_redirect("_exit", (void *)on_jvm_quick_exit);
    }
}
