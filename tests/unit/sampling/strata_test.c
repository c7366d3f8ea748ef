#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>

#include "agent/core/chance.h"
#include "agent/samplers/strata.h"

#define INTERVAL 4096
#define RUNS 2000
#define TURNS 40

/* Sites that take turns, with about an interval's bytes or more in each turn. */
static const struct {
    uint64_t size, count;
} SITES[] = {{64, 64}, {1000, 4}, {4000, 1}, {6000, 1}, {9000, 1}};

#define SITE_COUNT (sizeof SITES / sizeof SITES[0])

/* Means over the runs. */
struct outcome {
    double error, squared_error, stated_variance;
};

/* Adds the error of each site's bytes, as a share, and the variance that the analyzer states. */
static void run_program(struct outcome *outcomes, uint64_t *random)
{
    struct strata strata = {0};
    double estimates[SITE_COUNT] = {0};
    uint64_t position = 0;
    for (size_t turn = 0; turn < TURNS * SITE_COUNT; turn++) {
        size_t site = turn % SITE_COUNT;
        double objects = (double)(TURNS * SITES[site].count);
        for (uint64_t i = 0; i < SITES[site].count; i++) {
            position += SITES[site].size;
            if (strata_advance(&strata, random, INTERVAL, position) > 0) {
                double chance = strata_chance(&strata, INTERVAL, SITES[site].size);
                double count = (double)chance_round(random, 1 / chance);
                estimates[site] += count / objects;
                outcomes[site].stated_variance += count * (count - 1) / objects / objects / RUNS;
            }
        }
    }
    for (size_t site = 0; site < SITE_COUNT; site++) {
        outcomes[site].error += (estimates[site] - 1) / RUNS;
        outcomes[site].squared_error += pow(estimates[site] - 1, 2) / RUNS;
    }
}

static void estimates_are_unbiased_and_vary_no_more_than_is_stated(void **state)
{
    (void)state;
    struct outcome outcomes[SITE_COUNT] = {0};
    uint64_t random = 7;
    for (int run = 0; run < RUNS; run++) {
        run_program(outcomes, &random);
    }
    for (size_t site = 0; site < SITE_COUNT; site++) {
        assert_true(fabs(outcomes[site].error) < 0.01);
        assert_true(outcomes[site].squared_error <= 1.1 * outcomes[site].stated_variance + 1e-12);
    }
    double of_poisson_points = 1.0 / TURNS;
    assert_true(outcomes[0].squared_error < of_poisson_points / 2);
}

static void a_program_with_the_interval_as_its_period_does_not_keep_step(void **state)
{
    (void)state;
    const int periods = 40000;
    struct strata strata = {0};
    uint64_t random = 7;
    uint64_t points[4] = {0};
    for (uint64_t i = 0; i < (uint64_t)periods * 4; i++) {
        points[i % 4] += strata_advance(&strata, &random, INTERVAL, (i + 1) * (INTERVAL / 4));
    }
    assert_int_equal(points[0] + points[1] + points[2] + points[3], periods);
    for (int i = 0; i < 4; i++) {
        assert_in_range(points[i], 9700, 10300);
    }
}

/* As when the agent first meets a thread, which has allocated much or nothing before. */
static void the_first_object_is_picked_as_often_as_its_chance_says(void **state)
{
    (void)state;
    const uint64_t starts[] = {0, 3500, 4096, 1000000};
    const uint64_t size = 1500;
    const int threads = 100000;
    uint64_t random = 7;
    for (size_t i = 0; i < sizeof starts / sizeof starts[0]; i++) {
        double objects = 0;
        for (int thread = 0; thread < threads; thread++) {
            struct strata strata = {0};
            strata_advance(&strata, &random, INTERVAL, starts[i] + size);
            double chance = strata_chance(&strata, INTERVAL, size);
            objects += chance > 0 ? 1 / chance : 0;
        }
        assert_true(fabs(objects / threads - 1) < 0.02);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_are_unbiased_and_vary_no_more_than_is_stated),
        cmocka_unit_test(a_program_with_the_interval_as_its_period_does_not_keep_step),
        cmocka_unit_test(the_first_object_is_picked_as_often_as_its_chance_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
