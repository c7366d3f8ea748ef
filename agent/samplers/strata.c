#include "agent/samplers/strata.h"

#include "agent/core/chance.h"

static uint64_t draw(uint64_t *random, uint64_t interval, uint64_t stratum)
{
    return stratum * interval + (uint64_t)(chance_uniform(random) * (double)interval);
}

static void step_to(struct strata *strata, uint64_t point)
{
    strata->after_last = strata->next_point + 1;
    strata->next_point = point;
}

uint64_t strata_advance(struct strata *strata, uint64_t *random, uint64_t interval,
                        uint64_t position)
{
    if (strata->position == 0 || position < strata->position) {
        *strata = (struct strata){.next_point = draw(random, interval, 0)};
    }
    strata->position = position;
    if (strata->next_point >= position) {
        return 0;
    }
    uint64_t stratum = position / interval;
    uint64_t passed = stratum - strata->next_point / interval;
    if (passed > 1) {
        step_to(strata, draw(random, interval, stratum - 1));
    }
    if (passed > 0) {
        step_to(strata, draw(random, interval, stratum));
    }
    if (strata->next_point < position) {
        step_to(strata, draw(random, interval, stratum + 1));
        passed++;
    }
    return passed;
}

double strata_chance(const struct strata *strata, uint64_t interval, uint64_t bytes)
{
    uint64_t start = strata->position - bytes;
    if (strata->after_last <= start) {
        return 0;
    }
    uint64_t room = interval - start % interval;
    uint64_t in_first = bytes < room ? bytes : room;
    uint64_t beyond = bytes - in_first;
    double first = (double)in_first / (double)interval;
    return beyond >= interval ? 1 : first + (1 - first) * (double)beyond / (double)interval;
}
