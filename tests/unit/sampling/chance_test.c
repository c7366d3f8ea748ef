#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>

#include "agent/core/chance.h"

static void the_chance_of_a_hit_matches_libm(void **state)
{
    (void)state;
    for (int step = -100; step <= 40; step++) {
        double x = pow(1.25, step);
        assert_true(fabs(chance_of_hit(x) / -expm1(-x) - 1) < 1e-8);
    }
}

static void rounding_keeps_the_mean(void **state)
{
    (void)state;
    const int rounds = 100000;
    uint64_t random = 7;
    uint64_t sum = 0;
    for (int i = 0; i < rounds; i++) {
        uint64_t rounded = chance_round(&random, 2.3);
        assert_in_range(rounded, 2, 3);
        sum += rounded;
    }
    assert_true(fabs((double)sum / rounds - 2.3) < 0.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_chance_of_a_hit_matches_libm),
        cmocka_unit_test(rounding_keeps_the_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
