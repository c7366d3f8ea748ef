/* The truth is glibc's backtrace(), which unwinds with libgcc. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <alloca.h>
#include <cmocka.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "agent/arch/arch.h"
#include "agent/arch/processor.h"
#include "agent/core/handler/fault.h"
#include "agent/native/handler/unwind.h"
#include "agent/native/native.h"
#include "tests/unit/native/support.h"

#define MAX_FRAMES 128
#define SAMPLES 20000
#define NOINLINE __attribute__((noinline))
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

struct walk {
    struct machine_frame frame;
    uintptr_t pcs[MAX_FRAMES];
    int count;
    int signal_frames;
    enum unwind_result end;
};

static atomic_int samples;
static atomic_int complete;
static atomic_int wrong;
static atomic_int past_signal_frames;
static atomic_bool compare;
static atomic_bool stop;
static volatile double sink;
static int (*glibc_backtrace)(void **, int);

static void walk_unguarded(void *argument)
{
    struct walk *walk = argument;
    walk->end = UNWIND_INTERRUPTED_CALLER;
    while (walk->end != UNWIND_ROOT && walk->end != UNWIND_FAILED && walk->count < MAX_FRAMES) {
        walk->pcs[walk->count++] = walk->frame.pc;
        walk->end =
            unwind_step(&walk->frame, unwind_module_at(walk->frame.pc), walk->end != UNWIND_CALLER);
        walk->signal_frames += walk->end == UNWIND_INTERRUPTED_CALLER;
    }
}

static bool agrees_with_glibc(const struct walk *walk, const void *signal_return)
{
    /* On aarch64, glibc can crash in the two instructions that return from a signal. */
    if (ARCH_HAS_LINK_REGISTER && walk->pcs[0] - (uintptr_t)signal_return < 8) {
        return true;
    }
    void *truth[MAX_FRAMES];
    int count = glibc_backtrace(truth, MAX_FRAMES);
    int first = 1;
    while (first < count && truth[first - 1] != signal_return) {
        first++;
    }
    int length = count - first;
    /* There it also gives up in PLT stubs, which have no tables. */
    if (ARCH_HAS_LINK_REGISTER && length == 1) {
        return true;
    }
    return (walk->end == UNWIND_ROOT ? length == walk->count : length >= walk->count) &&
           memcmp(truth + first, walk->pcs, (size_t)walk->count * sizeof *truth) == 0;
}

static void on_sample(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    struct walk walk = {.frame = arch_interrupted_frame(context)};
    bool survived = fault_guard(walk_unguarded, &walk);
    samples++;
    complete += survived && walk.end == UNWIND_ROOT;
    past_signal_frames += walk.signal_frames > 0;
    wrong += compare && !agrees_with_glibc(&walk, __builtin_return_address(0));
}

static void set_up(void)
{
    support_guard_faults();
    void *frame = NULL;
    /* A libunwind that is linked in has a function of this name too. */
    glibc_backtrace = dlsym(RTLD_NEXT, "backtrace");
    glibc_backtrace(&frame, 1); /* loads libgcc */
    samples = complete = wrong = past_signal_frames = 0;
    stop = false;
    compare = true;
    struct sigaction action = {.sa_sigaction = on_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGPROF, &action, NULL);
    assert_true(native_unwinder_load());
    native_modules_refresh();
}

/* Runs `work` again and again under a timer, until there are enough samples. */
static void sample(void (*work)(void), int count)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    event._sigev_un._tid = gettid();
    timer_t timer = NULL;
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    struct itimerspec once = {.it_value.tv_nsec = 20000};
    /* One shot at a time, so that a slow handler cannot starve the work. */
    for (int armed_at = -1; samples < count; work()) {
        if (armed_at != samples) {
            armed_at = samples;
            once.it_value.tv_nsec = 5000 + armed_at * 7919L % 40000;
            timer_settime(timer, 0, &once, NULL);
        }
    }
    timer_delete(timer);
}

static int compare_numbers(const void *first, const void *second)
{
    return (int)(sin(*(const int *)first) * 100) - (int)(sin(*(const int *)second) * 100);
}

/* Through the PLT into libc, libm and the vDSO, and back into this program. */
NOINLINE static void call_libraries(void)
{
    int numbers[] = {5, 3, 8, 1, 9, 2};
    char text[64];
    struct timespec now;
    qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare_numbers);
    clock_gettime(CLOCK_MONOTONIC, &now);
    sink = snprintf(text, sizeof text, "%f %ld", sink, now.tv_nsec);
}

/* With both of these, the compiler keeps the caller's sp in the frame. */
NOINLINE static void realigned_frame(size_t size)
{
    _Alignas(128) volatile char aligned[128];
    volatile char *variable = alloca(size);
    aligned[0] = variable[0] = 1;
    call_libraries();
    sink = aligned[0];
}

NOINLINE static void frame_pointer_frame(size_t size)
{
    volatile char *variable = alloca(size);
    variable[0] = 1;
    realigned_frame(size + 8);
    KEEP_FRAME();
}

static void mixed_work(void)
{
    frame_pointer_frame(16 + (size_t)samples % 512);
}

static void on_other_signal(int number)
{
    (void)number;
    mixed_work();
    KEEP_FRAME();
}

static void work_in_a_handler(void)
{
    raise(SIGUSR1);
}

static void *sample_mixed_work(void *unused)
{
    sample(mixed_work, SAMPLES);
    return unused;
}

static void *load_and_unload(void *unused)
{
    for (unsigned round = 0; !stop; round++) {
        void *plugin = dlopen(round % 3 == 0 ? SMALL_PLUGIN : LARGE_PLUGIN, RTLD_NOW);
        native_modules_refresh();
        dlclose(plugin);
    }
    return unused;
}

static void assert_true_stacks(void)
{
    assert_int_equal(wrong, 0);
    /* For a few instructions of a realigning prologue, only a scratch register holds the sp. */
    assert_in_range(complete, samples * 97 / 100, samples);
}

static void a_thread_unwinds_to_its_root_beside_a_dlopen_loop(void **state)
{
    (void)state;
    set_up();
    pthread_t loader;
    pthread_t worker;
    pthread_create(&loader, NULL, load_and_unload, NULL);
    pthread_create(&worker, NULL, sample_mixed_work, NULL);
    pthread_join(worker, NULL);
    stop = true;
    pthread_join(loader, NULL);
    assert_true_stacks();
}

static void signal_frames_are_crossed(void **state)
{
    (void)state;
    set_up();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_other_signal}, NULL);
    sample(work_in_a_handler, SAMPLES / 4);
    assert_true_stacks();
    assert_true(past_signal_frames > 0);
}

static void raise_sample(void)
{
    raise(SIGPROF);
    KEEP_FRAME();
}

static void call_through(void *plugin)
{
    void (*plugin_call)(void (*)(void)) = dlsym(plugin, "plugin_call");
    plugin_call(raise_sample);
}

static void a_library_in_the_place_of_another_never_gets_its_rules(void **state)
{
    (void)state;
    set_up();
    for (int round = 0; round < 10; round++) {
        void *plugin = dlopen(round % 2 == 0 ? SMALL_PLUGIN : LARGE_PLUGIN, RTLD_NOW);
        call_through(plugin);
        native_modules_refresh();
        int complete_before = complete;
        call_through(plugin);
        assert_int_equal(complete, complete_before + 1);
        dlclose(plugin);
    }
    assert_int_equal(wrong, 0);
}

static void load_call_and_unload(void)
{
    void *plugin = dlopen(samples % 2 == 0 ? SMALL_PLUGIN : LARGE_PLUGIN, RTLD_NOW);
    void (*plugin_call)(void (*)(void)) = dlsym(plugin, "plugin_call");
    native_modules_refresh();
    plugin_call(call_libraries);
    dlclose(plugin);
}

/* Here backtrace() itself could deadlock. */
static void the_dynamic_linker_can_be_interrupted(void **state)
{
    (void)state;
    set_up();
    compare = false;
    sample(load_call_and_unload, SAMPLES / 2);
    assert_in_range(complete, samples * 9 / 10, samples);
}

#ifdef __x86_64__
extern const char bare_plt_stub[];
__asm__(".text; .balign 16; bare_plt_stub: endbr64; bnd jmp *0(%rip)");

static void a_plt_stub_without_tables_has_no_frame(void **state)
{
    (void)state;
    set_up();
    uintptr_t stack[] = {222};
    struct machine_frame frame = {(uintptr_t)bare_plt_stub, (uintptr_t)stack, 111, 0};
    assert_int_equal(unwind_step(&frame, unwind_module_at(frame.pc), true), UNWIND_CALLER);
    assert_int_equal(frame.fp, 111);
    assert_int_equal(frame.pc, 222);
    assert_int_equal(frame.sp, (uintptr_t)(stack + 1));
}
#endif

#ifdef __aarch64__
__attribute__((visibility("hidden"))) extern const char strange_function[];
/* Its tables restore a state that they never saved. */
__asm__(".text; .balign 8; strange_function: .cfi_startproc; .cfi_escape 0x0b\n"
        "nop; nop; ret; .cfi_endproc");

static void tables_that_are_not_understood_give_no_caller(void **state)
{
    (void)state;
    set_up();
    uintptr_t stack[2] = {0};
    for (int offset = 0; offset <= 4; offset += 4) {
        uintptr_t pc = (uintptr_t)strange_function + (uintptr_t)offset;
        struct machine_frame frame = {pc, (uintptr_t)stack, 0, (uintptr_t)gettid};
        assert_int_equal(unwind_step(&frame, unwind_module_at(pc), true), UNWIND_FAILED);
    }
}
#endif

static void wild_frames_fail_without_a_crash(void **state)
{
    (void)state;
    set_up();
    uintptr_t stack[256];
    unsigned seed = 1;
    for (size_t i = 0; i < sizeof stack / sizeof *stack; i++) {
        stack[i] = (uintptr_t)gettid - (uintptr_t)rand_r(&seed) % 500000;
    }
    int steps = 0;
    for (int i = 0; i < SAMPLES; i++) {
        uintptr_t pc = (uintptr_t)gettid - (uintptr_t)rand_r(&seed) % 500000;
        struct walk walk = {.frame = {pc, (uintptr_t)stack, (uintptr_t)rand_r(&seed) << 24, 0}};
        fault_guard(walk_unguarded, &walk);
        assert_true(walk.frame.sp >= (uintptr_t)stack);
        steps += walk.count - 1;
    }
    assert_true(steps > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_unwinds_to_its_root_beside_a_dlopen_loop),
        cmocka_unit_test(signal_frames_are_crossed),
        cmocka_unit_test(a_library_in_the_place_of_another_never_gets_its_rules),
        cmocka_unit_test(the_dynamic_linker_can_be_interrupted),
#ifdef __x86_64__
        cmocka_unit_test(a_plt_stub_without_tables_has_no_frame),
#endif
#ifdef __aarch64__
        cmocka_unit_test(tables_that_are_not_understood_give_no_caller),
#endif
        cmocka_unit_test(wild_frames_fail_without_a_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
