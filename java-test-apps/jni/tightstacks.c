/* The native half of testapps.TightStacks. */
#include <alloca.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define PAGE_BYTES ((size_t)getpagesize())
#define ROOMY_STACK_BYTES ((size_t)64 << 10)
/* The most that the agent's handler may add to what the kernel puts on a stack. */
#define HANDLER_BYTES 512
/* The red zone, and the frames of compute(). */
#define COMPUTE_BYTES 512
#define ROUNDS 100000
/* The agent reads such a thread's clock ten times a second, and cannot once it has ended. */
#define LINGER_MICROSECONDS 400000
#define EXIT_FAULT_CLAIMED 43

static volatile uint64_t sink;
static int64_t wanted_ns, used_ns;
static size_t free_bytes;
static bool unblocks_signals;
static uintptr_t signal_sp;
static uintptr_t claimed_start, claimed_end;
static struct sigaction previous_segv;

static int64_t thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((noinline)) static void compute(void)
{
    int64_t start_ns = thread_cpu_ns();
    for (used_ns = 0; used_ns < wanted_ns; used_ns = thread_cpu_ns() - start_ns) {
        for (int i = 0; i < ROUNDS; i++) {
            sink = sink * 31 + (uint64_t)i;
        }
    }
}

/* Also binds clock_gettime, which takes much stack the first time. */
static void want_millis(jint millis)
{
    wanted_ns = (int64_t)millis * 1000000;
    used_ns = thread_cpu_ns();
}

static stack_t own_stack(void)
{
    pthread_attr_t attributes;
    stack_t stack = {0};
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &stack.ss_sp, &stack.ss_size);
    pthread_attr_destroy(&attributes);
    return stack;
}

__attribute__((noinline)) static void compute_near_end_of_stack(void)
{
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)own_stack().ss_sp;
    volatile char *used = alloca(room - free_bytes);
    used[0] = 0;
    compute();
    sink += used[0];
}

static void *run_thread(void *unused)
{
    pthread_setname_np(pthread_self(), "tight");
    compute_near_end_of_stack();
    usleep(LINGER_MICROSECONDS);
    return unused;
}

static void *run_thread_that_blocks_signals(void *unused)
{
    pthread_setname_np(pthread_self(), "blocking");
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    compute();
    usleep(LINGER_MICROSECONDS);
    if (unblocks_signals) {
        pthread_sigmask(SIG_UNBLOCK, &all, NULL);
        compute();
    }
    used_ns = thread_cpu_ns();
    return unused;
}

JNIEXPORT jlong JNICALL Java_testapps_TightStacks_withSignalsBlocked(JNIEnv *jni, jclass type,
                                                                     jboolean unblocks, jint millis)
{
    (void)type;
    want_millis(millis);
    unblocks_signals = unblocks;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_thread_that_blocks_signals, NULL) != 0) {
        (*jni)->FatalError(jni, "no thread");
        return 0;
    }
    pthread_join(thread, NULL);
    return used_ns;
}

JNIEXPORT jlong JNICALL Java_testapps_TightStacks_onThread(JNIEnv *jni, jclass type,
                                                           jint stack_bytes, jint left, jint millis)
{
    (void)type;
    want_millis(millis);
    free_bytes = (size_t)left;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(&attributes, (size_t)stack_bytes) != 0 ||
        pthread_create(&thread, &attributes, run_thread, NULL) != 0) {
        (*jni)->FatalError(jni, "no thread");
        return 0;
    }
    pthread_join(thread, NULL);
    return used_ns;
}

/* Right above a page that cannot be touched, so that an overflow kills the process. */
static stack_t map_stack(size_t size)
{
    char *memory =
        mmap(NULL, PAGE_BYTES + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory, PAGE_BYTES, PROT_NONE);
    return (stack_t){.ss_sp = memory + PAGE_BYTES, .ss_size = size};
}

static void note_signal_sp(int number)
{
    (void)number;
    signal_sp = (uintptr_t)__builtin_frame_address(0);
}

/* What the kernel puts on a stack for a signal depends on the processor, so it is measured. */
static size_t signal_frame_bytes(void)
{
    stack_t stack = map_stack(ROOMY_STACK_BYTES);
    sigaltstack(&stack, NULL);
    struct sigaction action = {.sa_handler = note_signal_sp, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    return (uintptr_t)stack.ss_sp + stack.ss_size - signal_sp;
}

JNIEXPORT jlong JNICALL Java_testapps_TightStacks_onCoroutine(JNIEnv *jni, jclass type, jint millis)
{
    (void)jni;
    (void)type;
    want_millis(millis);
    ucontext_t caller;
    ucontext_t coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = map_stack(signal_frame_bytes() + HANDLER_BYTES + COMPUTE_BYTES);
    coroutine.uc_link = &caller;
    makecontext(&coroutine, compute, 0);
    swapcontext(&caller, &coroutine);
    return used_ns;
}

JNIEXPORT void JNICALL Java_testapps_TightStacks_useSmallAlternateStack(JNIEnv *jni, jclass type)
{
    (void)type;
    size_t size = signal_frame_bytes() + HANDLER_BYTES;
    stack_t stack = map_stack(size > 2048 ? size : 2048); /* the kernel takes no less */
    if (sigaltstack(&stack, NULL) != 0) {
        (*jni)->FatalError(jni, "no alternate stack");
    }
}

JNIEXPORT jlong JNICALL Java_testapps_TightStacks_askForHandlers(JNIEnv *jni, jclass type,
                                                                 jint millis)
{
    (void)jni;
    (void)type;
    stack_t alternate = map_stack(ROOMY_STACK_BYTES);
    sigaltstack(&alternate, NULL);
    want_millis(millis);
    int64_t start_ns = thread_cpu_ns();
    while (thread_cpu_ns() - start_ns < wanted_ns) {
        for (int i = 0; i < ROUNDS; i++) {
            struct sigaction action;
            sigaction(SIGSEGV, NULL, &action);
        }
    }
    return thread_cpu_ns() - start_ns;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    if ((uintptr_t)info->si_addr >= claimed_start && (uintptr_t)info->si_addr < claimed_end) {
        _exit(EXIT_FAULT_CLAIMED);
    }
    previous_segv.sa_sigaction(number, info, context);
}

JNIEXPORT void JNICALL Java_testapps_TightStacks_claimFaults(JNIEnv *jni, jclass type)
{
    (void)jni;
    (void)type;
    stack_t own = own_stack();
    claimed_start = (uintptr_t)own.ss_sp;
    claimed_end = claimed_start + own.ss_size;
    stack_t alternate = map_stack(ROOMY_STACK_BYTES);
    sigaltstack(&alternate, NULL);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(SIGSEGV, NULL, &previous_segv);
    sigaction(SIGSEGV, &action, NULL);
}
