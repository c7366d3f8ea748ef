/* The processor is the truth: it stops at each instruction of a routine whose caller is known. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "agent/arch/arch.h"
#include "agent/arch/trace.h"

#define CALLER_FP 0x12340000
#define STACK_REACH 65536
#define BREAKPOINT 0xd4200000

/*
 * The routine signs its return address. It has a large frame as C2 makes it, a loop with a spill,
 * saved vectors, and the frame of a stub that aligns its stack.
 */
__asm__(".pushsection .text\n"
        ".balign 4\n"
        "call_routine:\n"
        "  stp x29, x30, [sp, #-16]!\n"
        "  mov x29, #0x12340000\n"
        "  mov x2, sp\n"
        "  str x2, [x1]\n"
        "  blr x0\n"
        "routine_return:\n"
        "  ldp x29, x30, [sp], #16\n"
        "  ret\n"
        "routine:\n"
        "  hint #25\n" /* paciasp */
        "  stp x29, x30, [sp, #-16]!\n"
        "  mov x8, #0x1230\n"
        "  sub sp, sp, x8\n"
        "  mov x29, #3\n"
        "  mov x30, xzr\n"
        "1:str x29, [sp, #8]\n"
        "  subs x29, x29, #1\n"
        "  b.eq 2f\n"
        "  b 1b\n"
        "2:sub sp, sp, #32\n"
        "  st1 {v0.2d, v1.2d}, [sp]\n"
        "  ld1 {v0.2d, v1.2d}, [sp], #32\n"
        "  stp x29, x30, [sp, #-16]!\n"
        "  mov x29, sp\n"
        "  sub x8, sp, #100\n"
        "  and sp, x8, #-64\n"
        "  cbz x29, 3f\n"
        "  mov sp, x29\n"
        "  ldp x29, x30, [sp], #16\n"
        "  add sp, sp, #0x1000\n"
        "  add sp, sp, #0x230\n"
        "  ldp x29, x30, [sp], #16\n"
        "  hint #29\n" /* autiasp */
        "  ret\n"
        "3:brk #1\n"
        "routine_end:\n"
        ".popsection\n");

__attribute__((visibility("hidden"))) void call_routine(const uint32_t *code, uintptr_t *sp);
__attribute__((visibility("hidden"))) extern const uint32_t routine[], routine_end[],
    routine_return[];

static uint32_t *copy;
static size_t length;
static uintptr_t caller_sp;
static volatile int stops, right_stops;

static void put(size_t index, uint32_t word)
{
    copy[index] = word;
    __builtin___clear_cache((char *)copy, (char *)(copy + length));
}

static void on_breakpoint(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    struct machine_frame frame = arch_interrupted_frame(context);
    size_t index = (size_t)((uint32_t *)frame.pc - copy);
    put(index, routine[index]);

    struct trace_bounds bounds = {(uintptr_t)copy, (uintptr_t)(copy + length),
                                  frame.sp - STACK_REACH, frame.sp + STACK_REACH, 0};
    struct trace trace;
    trace_start(&trace, &bounds, &frame, context);
    enum trace_stop stop = TRACE_LEAVE;
    while (stop == TRACE_LEAVE) {
        stop = trace_next(&trace);
    }
    struct machine_frame caller = trace_frameless_caller(&trace);
    stops++;
    right_stops += stop == TRACE_RETURN && caller.pc == (uintptr_t)routine_return &&
                   caller.sp == caller_sp && caller.fp == CALLER_FP;
}

static void the_caller_is_found_from_every_instruction(void **state)
{
    (void)state;
    struct sigaction action = {.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO};
    assert_int_equal(sigaction(SIGTRAP, &action, NULL), 0);
    size_t bytes = (uintptr_t)routine_end - (uintptr_t)routine;
    length = bytes / sizeof *copy;
    copy =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(copy, routine, bytes);
    for (size_t i = 0; i < length; i++) {
        put(i, BREAKPOINT);
        call_routine(copy, &caller_sp);
    }
    assert_int_equal(stops, length - 1); /* the last is never reached */
    assert_int_equal(right_stops, stops);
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
    static const uint32_t loop[] = {0xd503201f, 0x54ffffe0, 0x17fffffe}; /* nop, b.eq, b */
    struct trace_bounds bounds = {.code_start = (uintptr_t)loop, .code_end = (uintptr_t)(loop + 3)};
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
