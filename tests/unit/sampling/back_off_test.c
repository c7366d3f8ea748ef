#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "agent/samplers/handler/back_off.h"

#define INTERVAL_NS INT64_C(1000)
#define SIGNALS 10000

/* Simulates a signal every interval, and returns how many of them are served with a walk. */
static int64_t count_walks(int64_t walk_ns, int64_t tenth_walk_ns)
{
    struct back_off back_off = {0};
    int64_t walks = 0;
    int64_t now = 0;
    while (now < SIGNALS * INTERVAL_NS) {
        int64_t next_signal_ns = (now / INTERVAL_NS + 1) * INTERVAL_NS;
        if (!back_off_covers(&back_off, now)) {
            int64_t start_ns = now;
            now += ++walks % 10 == 0 ? tenth_walk_ns : walk_ns;
            back_off_note_walk(&back_off, start_ns, now);
        }
        now = now > next_signal_ns ? now : next_signal_ns;
    }
    return walks;
}

static void quick_walks_are_never_skipped(void **state)
{
    (void)state;
    back_off_configure(INTERVAL_NS, 5 * INTERVAL_NS);
    assert_int_equal(count_walks(INTERVAL_NS / 2, INTERVAL_NS / 2), SIGNALS);
    assert_int_equal(count_walks(INTERVAL_NS / 10, INTERVAL_NS - 1), SIGNALS);
    assert_false(back_off_is_common());
}

static void slow_walks_take_at_most_half_of_the_time(void **state)
{
    (void)state;
    const int64_t intervals[][2] = {
        {INTERVAL_NS, 0}, {0, INTERVAL_NS}, {50 * INTERVAL_NS, INTERVAL_NS}};
    for (size_t i = 0; i < sizeof intervals / sizeof intervals[0]; i++) {
        for (int64_t walk_ns = INTERVAL_NS * 6 / 10; walk_ns < 20 * INTERVAL_NS; walk_ns *= 2) {
            back_off_configure(intervals[i][0], intervals[i][1]);
            int64_t percent = 100 * count_walks(walk_ns, walk_ns) * walk_ns / SIGNALS / INTERVAL_NS;
            assert_in_range(percent, 25, 50);
            assert_true(back_off_is_common());
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(quick_walks_are_never_skipped),
                                       cmocka_unit_test(slow_walks_take_at_most_half_of_the_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
