/* The processor is the truth: it stops after each instruction of a routine whose caller is known.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <signal.h>

#include "agent/arch/arch.h"
#include "agent/arch/trace.h"

#define CALLER_FP 0x1234560
#define STACK_REACH 4096

/* The routine has the frames of C2, of a stub that aligns its stack, and a loop with a spill. */
__asm__(".pushsection .text\n"
        "call_stepping:\n"
        "  push %rbp\n"
        "  mov $0x1234560, %rbp\n"
        "  pushf\n"
        "  orq $0x100, (%rsp)\n"
        "  popf\n"
        "  call routine\n"
        "routine_return:\n"
        "  pushf\n"
        "  andq $~0x100, (%rsp)\n"
        "  popf\n"
        "  pop %rbp\n"
        "  ret\n"
        "routine:\n"
        "  sub $0x38, %rsp\n"
        "  mov %rbp, 0x30(%rsp)\n"
        "  mov $3, %ebp\n"
        "1:pushq 8(%rsp)\n"
        "  popq 16(%rsp)\n"
        "  dec %ebp\n"
        "  jz 2f\n"
        "  jmp 1b\n"
        "2:push %rbp\n"
        "  mov %rsp, %rbp\n"
        "  and $-64, %rsp\n"
        "  lea -32(%rsp), %rsp\n"
        "  test %rsp, %rsp\n"
        "  jz 3f\n"
        "  leave\n"
        "  add $0x30, %rsp\n"
        "  pop %rbp\n"
        "  ret\n"
        "3:hlt\n"
        "routine_end:\n"
        ".popsection\n");

void call_stepping(void);
extern const uint8_t routine[], routine_end[], routine_return[];

static volatile int steps, right_steps;

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    struct machine_frame frame = arch_interrupted_frame(context);
    struct trace_bounds bounds = {(uintptr_t)routine, (uintptr_t)routine_end,
                                  frame.sp - STACK_REACH, frame.sp + STACK_REACH, 0};
    if (frame.pc < bounds.code_start || frame.pc >= bounds.code_end) {
        return;
    }
    struct trace trace;
    trace_start(&trace, &bounds, &frame, context);
    enum trace_stop stop = TRACE_LEAVE;
    while (stop == TRACE_LEAVE) {
        stop = trace_next(&trace);
    }
    struct machine_frame at = trace_frame(&trace);
    steps++;
    right_steps += stop == TRACE_RETURN && at.fp == CALLER_FP &&
                   trace_load(&trace, at.sp) == (uintptr_t)routine_return;
}

static void the_caller_is_found_from_every_instruction(void **state)
{
    (void)state;
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    assert_int_equal(sigaction(SIGTRAP, &action, NULL), 0);
    call_stepping();
    assert_int_equal(steps, 27);
    assert_int_equal(right_steps, steps);
}

static void only_a_return_address_follows_a_call(void **state)
{
    (void)state;
    assert_true(arch_follows_call((uintptr_t)routine_return));
    assert_false(arch_follows_call((uintptr_t)routine_end));
}

static void an_endless_loop_has_no_way_out(void **state)
{
    (void)state;
    static const uint8_t loop[32] = {0x90, 0x74, 0xfd, 0xeb, 0xfb};
    struct trace_bounds bounds = {.code_start = (uintptr_t)loop, .code_end = (uintptr_t)loop + 5};
    struct trace trace;
    trace_start(&trace, &bounds, &(struct machine_frame){.pc = (uintptr_t)loop}, NULL);
    assert_int_equal(trace_next(&trace), TRACE_EXHAUSTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_caller_is_found_from_every_instruction),
        cmocka_unit_test(only_a_return_address_follows_a_call),
        cmocka_unit_test(an_endless_loop_has_no_way_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
