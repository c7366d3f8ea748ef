#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <sched.h>
#include <sys/mman.h>

#include "agent/core/handler/fault.h"
#include "agent/core/handler/per_core.h"

/* More than there are guards, so nested calls have to share them. */
#define DEPTH (2 * CORE_PLACES)

static const volatile char *unreadable;
static cpu_set_t allowed_cores;
static int recoveries;
static int wrong_levels;

static void move_to_next_core(void)
{
    int core = sched_getcpu();
    do {
        core = (core + 1) % CPU_SETSIZE;
    } while (!CPU_ISSET(core, &allowed_cores));
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    sched_setaffinity(0, sizeof one, &one);
}

/* Each level faults after the one inside it has, and must come out of its own guard. */
static void descend_and_fault(void *argument)
{
    int inner = *(int *)argument + 1;
    if (inner % 3 == 0) {
        move_to_next_core();
    }
    if (inner <= DEPTH) {
        recoveries += !fault_guard(descend_and_fault, &inner);
        wrong_levels += recoveries != DEPTH + 1 - inner;
    }
    (void)*unreadable;
}

static void a_fault_ends_only_the_innermost_call(void **state)
{
    (void)state;
    unreadable = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(sched_getaffinity(0, sizeof allowed_cores, &allowed_cores), 0);
    fault_handlers_install();
    assert_false(fault_guard(descend_and_fault, &(int){0}));
    assert_int_equal(recoveries, DEPTH);
    assert_int_equal(wrong_levels, 0);

    int copy = 0;
    assert_true(fault_copy(&copy, (uintptr_t)&recoveries, sizeof copy));
    assert_int_equal(copy, DEPTH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_fault_ends_only_the_innermost_call)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
