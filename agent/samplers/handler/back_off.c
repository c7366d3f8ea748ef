#include "agent/samplers/handler/back_off.h"

#include "agent/core/handler/per_core.h"

#define MIN_COMMON_RESTS 100

static int64_t max_walk_ns;
static struct core_sum rests;

void back_off_configure(int64_t cpu_ns, int64_t wall_ns)
{
    bool is_cpu_shorter = wall_ns == 0 || (cpu_ns != 0 && cpu_ns < wall_ns);
    max_walk_ns = (is_cpu_shorter ? cpu_ns : wall_ns) / 2;
    core_sum_take(&rests);
}

/* A single long walk may only have been preempted, so the shorter of the last two counts. */
void back_off_note_walk(struct back_off *back_off, int64_t start_ns, int64_t end_ns)
{
    int64_t last_ns = end_ns - start_ns;
    int64_t walk_ns = last_ns < back_off->last_walk_ns ? last_ns : back_off->last_walk_ns;
    back_off->last_walk_ns = last_ns;
    if (walk_ns > max_walk_ns) {
        atomic_store(&back_off->rest_end_ns, end_ns + walk_ns);
        core_sum_add(&rests, 1);
    }
}

bool back_off_covers(const struct back_off *back_off, int64_t time_ns)
{
    return time_ns < atomic_load(&back_off->rest_end_ns);
}

bool back_off_is_common(void)
{
    return core_sum_read(&rests) >= MIN_COMMON_RESTS;
}
