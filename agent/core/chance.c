#include "agent/core/chance.h"

#include "agent/core/handler/clock.h"

#define SERIES_IS_EXACT_BELOW (1.0 / 64)
#define CERTAIN_FROM 40.0

/* SplitMix64. */
static uint64_t next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t chance_seed(uint64_t salt)
{
    uint64_t state = next(&salt) ^ (uint64_t)clock_now();
    return next(&state);
}

double chance_uniform(uint64_t *state)
{
    return (double)(int64_t)(next(state) >> 11) * 0x1p-53;
}

uint64_t chance_round(uint64_t *state, double value)
{
    return (uint64_t)(value + chance_uniform(state));
}

/* Without libm, which the agent does not link: a series for a short stretch, then doubling. */
double chance_of_hit(double x)
{
    if (x >= CERTAIN_FROM) {
        return 1;
    }
    int doublings = 0;
    for (; x > SERIES_IS_EXACT_BELOW; doublings++) {
        x /= 2;
    }
    double chance = x * (1 - x * (1.0 / 2 - x * (1.0 / 6 - x * (1.0 / 24))));
    for (; doublings > 0; doublings--) {
        chance *= 2 - chance;
    }
    return chance;
}
