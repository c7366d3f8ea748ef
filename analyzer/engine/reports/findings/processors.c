/* Findings about threads that could run and get no processor. */
#include "analyzer/engine/reports/findings/finding.h"

#include "analyzer/engine/reports/describe.h"
#include "profile/format.h"

/* Where each finding starts. The JIT alone can take a third from a busy thread on two cores. */
#define STARVED_PERCENT 45.0
#define STARVED_THREADS 0.4
#define STARVED_NS NS_PER_SECOND
#define THROTTLED_PERCENT 10.0
#define THROTTLED_PERIODS 5
/* A JVM that uses this much of its processors has only itself to blame. */
#define SATURATED_SHARE 0.8

#define MILLICORES_PER_CORE 1000.0
#define CAUSE_FLAGS " --by cause,own --state running"

struct starvation {
    double cpu_ns;
    double runnable_ns;
    const char *place; /* "; mostly at Main.work:12", or "" */
};

static struct starvation measure_starvation(const struct inquiry *inquiry)
{
    static const struct dimension *const LEVELS[] = {&BY_OWN};
    struct view view = view_with_causes(inquiry->view, inquiry->arena);
    view = view_without_unmounted(view, inquiry->arena); /* they wait for a carrier, not a CPU */
    struct starvation found = {.place = ""};
    unsigned selected = view.wanted_causes;
    view.wanted_causes = selected & 1U << CAUSE_CPU;
    found.cpu_ns = tally_view(&view).value;
    view.wanted_causes = selected & 1U << CAUSE_RUNNABLE;
    struct tree tree;
    if (tree_of_groups(&tree, &view, LEVELS, COUNT_OF(LEVELS)) && tree.nodes.count > 1) {
        found.runnable_ns = tree.nodes.items[ROOT_NODE].total->value;
        found.place = arena_format(inquiry->arena, "; most of all at %s",
                                   tree_name(&tree, tree_child_at(&tree, tree.nodes.items, 0)));
    }
    inquiry->arena->failed |= tree.arena.failed;
    tree_release(&tree);
    return found;
}

static double used_cores(const struct inquiry *inquiry)
{
    return gauge_sum(inquiry->view, GAUGE_PROCESS_CPU) / NS_PER_SECOND / inquiry->seconds;
}

/* Returns 0 unless it is enough for a finding. */
static double throttled_percent(const struct inquiry *inquiry)
{
    double throttled = gauge_sum(inquiry->view, GAUGE_CGROUP_THROTTLED_PERIODS);
    double percent = percent_of(throttled, gauge_sum(inquiry->view, GAUGE_CGROUP_PERIODS));
    return throttled >= THROTTLED_PERIODS && percent >= THROTTLED_PERCENT ? percent : 0;
}

struct finding find_throttled(const struct inquiry *inquiry)
{
    double percent = throttled_percent(inquiry);
    double quota = gauge_peak(inquiry->view, GAUGE_CGROUP_QUOTA) / MILLICORES_PER_CORE;
    if (percent == 0 || inquiry->seconds == 0) {
        return NOTHING;
    }
    struct arena *arena = inquiry->arena;
    struct starvation starvation = measure_starvation(inquiry);
    double throttled_ns = gauge_sum(inquiry->view, GAUGE_CGROUP_THROTTLED);
    const char *limit = isnan(quota) ? "" : arena_format(arena, " of %.2f cores", quota);
    const char *waiting = starvation.runnable_ns > 0
                              ? arena_format(arena, " Threads waited %s for a CPU%s.",
                                             as_time(starvation.runnable_ns).text, starvation.place)
                              : "";
    return (struct finding){
        "throttled",
        fmax(throttled_ns, starvation.runnable_ns),
        arena_format(arena, "The container's CPU limit%s holds the JVM back", limit),
        arena_format(arena,
                     "It ran into the limit in %.0f%% of its periods, and was stopped for %s.%s",
                     percent, as_time(throttled_ns).text, waiting),
        "top",
        CAUSE_FLAGS};
}

static const char *name_the_rival(const struct inquiry *inquiry)
{
    double cores = used_cores(inquiry);
    int64_t available = model_fact_number(inquiry->view->model, FACT_CPU_COUNT);
    if (!(cores > 0) || available <= 0) {
        return "";
    }
    return arena_format(
        inquiry->arena, " The JVM used %.2f of %lld cores, so %s.", cores, (long long)available,
        cores >= SATURATED_SHARE * (double)available ? "it has more busy threads than cores"
                                                     : "other processes probably took the rest");
}

struct finding find_cpu_starved(const struct inquiry *inquiry)
{
    /* Without the kernel's statistics, waiting for a CPU looks like any other stop. */
    if (inquiry->view->model->records[RECORD_SCHEDULE].count == 0 || inquiry->seconds == 0 ||
        throttled_percent(inquiry) > 0) {
        return NOTHING;
    }
    struct starvation found = measure_starvation(inquiry);
    double percent = percent_of(found.runnable_ns, found.cpu_ns + found.runnable_ns);
    double threads = found.runnable_ns / NS_PER_SECOND / inquiry->seconds;
    if (found.runnable_ns < STARVED_NS || percent < STARVED_PERCENT || threads < STARVED_THREADS) {
        return NOTHING;
    }
    return (struct finding){
        "cpu_starved",
        found.runnable_ns,
        arena_format(inquiry->arena,
                     "Threads wait for a CPU %.0f%% of the time that they could run", percent),
        arena_format(inquiry->arena, "%s of waiting against %s on a CPU%s.%s",
                     as_time(found.runnable_ns).text, as_time(found.cpu_ns).text, found.place,
                     name_the_rival(inquiry)),
        "top",
        CAUSE_FLAGS};
}
