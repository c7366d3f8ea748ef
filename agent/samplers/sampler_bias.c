#include "agent/samplers/sampler_bias.h"

#include "agent/core/log.h"
#include "agent/hotspot/jvm.h"

#define PICKS_PER_CHECK 1024
#define MAX_DOUBTFUL_SHARE 0.125
/* Fewer may be chance. */
#define MIN_DOUBTFUL_PICKS 8
#define COUNTER_COUNT 64

/* For threads that allocate too little to be judged alone. They are spread over cache lines. */
static struct {
    _Alignas(64) atomic_uint picks;
    atomic_uint doubtful_picks;
} counters[COUNTER_COUNT];

static void warn_if_biased(uint64_t picks, uint64_t doubtful_picks)
{
    if (doubtful_picks >= MIN_DOUBTFUL_PICKS &&
        (double)doubtful_picks > MAX_DOUBTFUL_SHARE * (double)picks) {
        log_caveat("some threads have TLABs so small that JDK %d samples them with a bias, and a "
                   "site's bytes may be off by a third; alloc=2k, a libjvm with symbols or JDK 25 "
                   "avoids that",
                   jvm.jdk_version);
    }
}

void sampler_bias_count(struct thread_slot *slot, bool is_small_and_outside)
{
    size_t index = (size_t)(slot - thread_slots) % COUNTER_COUNT;
    atomic_fetch_add_explicit(&counters[index].picks, 1, memory_order_relaxed);
    if (is_small_and_outside) {
        atomic_fetch_add_explicit(&counters[index].doubtful_picks, 1, memory_order_relaxed);
        slot->doubtful_picks++;
    }
    if (++slot->picks == PICKS_PER_CHECK) {
        warn_if_biased(slot->picks, slot->doubtful_picks);
        slot->picks = slot->doubtful_picks = 0;
    }
}

void sampler_bias_check(bool is_last)
{
    static uint64_t picks;
    static uint64_t doubtful_picks;
    static bool has_judged;
    for (int i = 0; i < COUNTER_COUNT; i++) {
        picks += atomic_exchange(&counters[i].picks, 0);
        doubtful_picks += atomic_exchange(&counters[i].doubtful_picks, 0);
    }
    /* After a full check, a short remainder says too little about the run. */
    if (picks >= PICKS_PER_CHECK || (is_last && !has_judged)) {
        warn_if_biased(picks, doubtful_picks);
        has_judged = true;
        picks = doubtful_picks = 0;
    }
    if (is_last) {
        has_judged = false;
        picks = doubtful_picks = 0;
    }
}
