#include "analyzer/engine/select/processor_shares.h"

#include "analyzer/engine/select/span_set.h"
#include "profile/format.h"

#include <math.h>
#include <stdlib.h>

/* Wall time that exceeds the counters by less than this may be an error of sampling. */
#define CHANCE_DEVIATIONS 2.0
#define CHANCE_SHARE 0.1
#define USUAL_INTERVAL_NS (50 * NS_PER_MILLISECOND)

enum {
    MIN_SAMPLES_ALONE = 10,  /* a thread's stretch with fewer is judged together with others */
    MIN_SAMPLES_POOLED = 100 /* of those that are judged together */
};

/* What one thread did in about a second. */
struct stretch {
    struct span span;
    uint32_t thread;
    uint32_t process;
    double cpu_ns;
    double runnable_ns; /* NAN without the kernel's statistics */
    double wall_ns;     /* what the wall samples saw of it running */
    bool is_busy;
    struct processor_share share;
};

struct process_sums {
    bool has_statistics;
    double wall_ns, cpu_ns, runnable_ns;
};

struct ledger {
    const struct model *model;
    ARRAY(struct stretch) stretches;
    struct process_sums *processes;
    struct span_set throttled;
    double interval_ns;
    struct arena arena;
};

static uint32_t thread_of(const struct model *model, uint32_t context)
{
    return model_context_at(model, context)->thread;
}

static void add_statistics(struct ledger *ledger)
{
    const struct model *model = ledger->model;
    for (size_t i = 0; i < model->records[RECORD_SCHEDULE].count; i++) {
        const struct record *record = &model->records[RECORD_SCHEDULE].items[i];
        struct stretch stretch = {
            .span = {record->start_ns, record->start_ns + record->length_ns},
            .thread = thread_of(model, record->context),
            .cpu_ns = fmax(0, (double)record->numbers[SCHEDULE_CPU]),
            .runnable_ns = fmax(0, (double)record->numbers[SCHEDULE_RUNNABLE]),
        };
        stretch.process = model->threads.items[stretch.thread].process;
        ledger->processes[stretch.process].has_statistics = true;
        ledger->arena.failed |= !ARRAY_APPEND(&ledger->stretches, stretch);
    }
}

/* For the processes without statistics, and their threads that have wall time. */
static void add_cpu_samples(struct ledger *ledger)
{
    const struct model *model = ledger->model;
    const struct events *wall = &model->events[EVENT_WALL];
    const struct events *cpu = &model->events[EVENT_CPU];
    bool *is_wanted = ARENA_NEW(&ledger->arena, bool, model->threads.count);
    size_t *latest = ARENA_NEW(&ledger->arena, size_t, model->threads.count); /* position + 1 */
    if (!is_wanted || !latest || cpu->unit != UNIT_NANOSECONDS) {
        return;
    }
    for (size_t i = 0; i < wall->length; i++) {
        uint32_t thread = thread_of(model, wall->context[i]);
        is_wanted[thread] = !ledger->processes[model->threads.items[thread].process].has_statistics;
    }
    /* The samples are in the order of time, so only a thread's latest stretch can take one. */
    for (size_t i = 0; i < cpu->length && !ledger->arena.failed; i++) {
        uint32_t thread = thread_of(model, cpu->context[i]);
        if (!is_wanted[thread]) {
            continue;
        }
        int64_t second = (cpu->time_ns[i] - model->extent.start_ns) / NS_PER_SECOND;
        int64_t start_ns = model->extent.start_ns + second * NS_PER_SECOND;
        struct stretch *known =
            latest[thread] ? &ledger->stretches.items[latest[thread] - 1] : NULL;
        if (known && known->span.start_ns == start_ns) {
            known->cpu_ns += (double)cpu->value[i];
            continue;
        }
        struct stretch stretch = {.span = {start_ns, start_ns + NS_PER_SECOND},
                                  .thread = thread,
                                  .process = model->threads.items[thread].process,
                                  .cpu_ns = (double)cpu->value[i],
                                  .runnable_ns = NAN};
        ledger->arena.failed |= !ARRAY_APPEND(&ledger->stretches, stretch);
        latest[thread] = ledger->stretches.count;
    }
}

static void find_throttled_times(struct ledger *ledger)
{
    gauge_series series = model_gauges(ledger->model, GAUGE_CGROUP_THROTTLED);
    struct span *spans = ARENA_NEW(&ledger->arena, struct span, series.count);
    size_t count = 0;
    for (size_t i = 0; spans && i < series.count; i++) {
        const struct gauge *gauge = &series.items[i];
        if (gauge->value > 0) {
            spans[count++] = (struct span){gauge->time_ns - gauge->length_ns, gauge->time_ns};
        }
    }
    ledger->throttled = span_set_of(spans, count, &ledger->arena);
}

static int compare_by_thread(const void *left_pointer, const void *right_pointer)
{
    const struct stretch *left = left_pointer;
    const struct stretch *right = right_pointer;
    return left->thread != right->thread ? COMPARE(left->thread, right->thread)
                                         : COMPARE(left->span.start_ns, right->span.start_ns);
}

/* The thread's last stretch that starts before the event's middle, or else its first; or NULL. */
static struct stretch *stretch_of(const struct ledger *ledger, size_t event)
{
    const struct events *wall = &ledger->model->events[EVENT_WALL];
    struct stretch *items = ledger->stretches.items;
    int64_t length_ns = wall->merged ? wall->merged[event].length_ns : wall->value[event];
    struct stretch key = {.thread = thread_of(ledger->model, wall->context[event]),
                          .span.start_ns = wall->time_ns[event] - length_ns / 2};
    size_t low = 0;
    for (size_t high = ledger->stretches.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_by_thread(&items[middle], &key) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low > 0 && items[low - 1].thread == key.thread) {
        return &items[low - 1];
    }
    return low < ledger->stretches.count && items[low].thread == key.thread ? &items[low] : NULL;
}

/*
 * Sets the shares of stretches whose wall samples are many enough together. The kernel also counts
 * the wait for a processor after a sleep, which wall samples take for a part of that sleep. So only
 * as much of its count is used as the wall time has room for.
 */
static void settle(struct ledger *ledger, struct stretch *const *pool, size_t count)
{
    struct stretch sum = {0};
    bool was_throttled = false;
    for (size_t i = 0; i < count; i++) {
        sum.cpu_ns += pool[i]->cpu_ns;
        sum.runnable_ns += pool[i]->runnable_ns;
        sum.wall_ns += pool[i]->wall_ns;
        was_throttled |= span_set_overlap(&ledger->throttled, pool[i]->span) > 0;
    }
    double off_cpu_ns = fmax(0, sum.wall_ns - sum.cpu_ns);
    double gap_ns = off_cpu_ns - (isnan(sum.runnable_ns) ? 0 : sum.runnable_ns);
    double chance_ns = pool[0]->is_busy
                           ? CHANCE_DEVIATIONS * ledger->interval_ns
                           : CHANCE_DEVIATIONS * sqrt(sum.wall_ns * ledger->interval_ns);
    double gap = gap_ns > fmax(chance_ns, CHANCE_SHARE * sum.wall_ns) ? gap_ns / sum.wall_ns : 0;
    double used = sum.runnable_ns > 0 ? fmin(1, off_cpu_ns / sum.runnable_ns) : 0;
    /* Some kernels do not count a throttled thread as waiting. */
    bool is_gap_runnable = isnan(sum.runnable_ns) || was_throttled;
    for (size_t i = 0; i < count; i++) {
        double runnable_ns = used > 0 ? used * pool[i]->runnable_ns : 0;
        double cpu = runnable_ns > 0 ? pool[i]->cpu_ns / (pool[i]->cpu_ns + runnable_ns) : 1;
        double runnable = (1 - cpu) * (1 - gap) + (is_gap_runnable ? gap : 0);
        pool[i]->share = (struct processor_share){(float)(cpu * (1 - gap)), (float)runnable};
        struct process_sums *process = &ledger->processes[pool[i]->process];
        process->wall_ns += pool[i]->wall_ns;
        process->cpu_ns += pool[i]->wall_ns * pool[i]->share.cpu;
        process->runnable_ns += pool[i]->wall_ns * runnable;
    }
}

static int compare_by_time(const void *left_pointer, const void *right_pointer)
{
    const struct stretch *left = *(struct stretch *const *)left_pointer;
    const struct stretch *right = *(struct stretch *const *)right_pointer;
    if (left->process != right->process) {
        return COMPARE(left->process, right->process);
    }
    return left->span.end_ns != right->span.end_ns ? COMPARE(left->span.end_ns, right->span.end_ns)
                                                   : COMPARE(left->thread, right->thread);
}

/* The stretches are of one process, in the order of time. A small rest joins the last pool. */
static void settle_in_pools(struct ledger *ledger, struct stretch *const *stretches, size_t count)
{
    double enough_ns = MIN_SAMPLES_POOLED * ledger->interval_ns;
    double left_ns = 0;
    for (size_t i = 0; i < count; i++) {
        left_ns += stretches[i]->wall_ns;
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (double taken_ns = 0; end < count && (taken_ns < enough_ns || left_ns < enough_ns);) {
            taken_ns += stretches[end]->wall_ns;
            left_ns -= stretches[end++]->wall_ns;
        }
        settle(ledger, stretches + first, end - first);
    }
}

static void settle_all(struct ledger *ledger)
{
    struct stretch **quiet = ARENA_NEW(&ledger->arena, struct stretch *, ledger->stretches.count);
    size_t count = 0;
    for (size_t i = 0; quiet && i < ledger->stretches.count; i++) {
        struct stretch *stretch = &ledger->stretches.items[i];
        stretch->is_busy =
            stretch->wall_ns >= MIN_SAMPLES_ALONE * ledger->interval_ns &&
            stretch->wall_ns >= (double)(stretch->span.end_ns - stretch->span.start_ns) / 2;
        if (stretch->is_busy) {
            settle(ledger, &stretch, 1);
        } else {
            quiet[count++] = stretch;
        }
    }
    array_sort(quiet, count, sizeof(struct stretch *), compare_by_time);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && quiet[end]->process == quiet[first]->process) {
            end++;
        }
        settle_in_pools(ledger, quiet + first, end - first);
    }
}

/* A thread of which nothing was counted is taken to fare like the rest of its process. */
static struct processor_share share_of(const struct ledger *ledger, size_t event,
                                       const struct stretch *stretch)
{
    if (stretch) {
        return stretch->share;
    }
    const struct model *model = ledger->model;
    uint32_t thread = thread_of(model, model->events[EVENT_WALL].context[event]);
    const struct process_sums *sums = &ledger->processes[model->threads.items[thread].process];
    double wall_ns = sums->wall_ns > 0 ? sums->wall_ns : 1;
    return (struct processor_share){(float)(sums->cpu_ns / wall_ns),
                                    (float)(sums->runnable_ns / wall_ns)};
}

/* The time that one sample stands for. Merged events are like samples at a longer interval. */
static double interval_of(const struct model *model, const int64_t *free_ns)
{
    const struct events *wall = &model->events[EVENT_WALL];
    int64_t interval_ns = model_fact_number(model, FACT_WALL_INTERVAL);
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; wall->merged && i < wall->length; i++) {
        sum += (double)free_ns[i];
        squares += wall->merged[i].members > 1 ? (double)free_ns[i] * (double)free_ns[i] : 0;
    }
    return (double)(interval_ns > 0 ? interval_ns : USUAL_INTERVAL_NS) +
           (sum > 0 ? squares / sum : 0);
}

const struct processor_share *processor_shares_of(const struct model *model, const int64_t *free_ns,
                                                  struct arena *arena)
{
    size_t event_count = model->events[EVENT_WALL].length;
    struct processor_share *shares = ARENA_NEW(arena, struct processor_share, event_count);
    struct ledger ledger = {.model = model, .interval_ns = interval_of(model, free_ns)};
    ledger.processes = ARENA_NEW(&ledger.arena, struct process_sums, model->process_spans.count);
    struct stretch **of_event = ARENA_NEW(&ledger.arena, struct stretch *, event_count);
    if (shares && ledger.processes && of_event) {
        add_statistics(&ledger);
        add_cpu_samples(&ledger);
        find_throttled_times(&ledger);
        array_sort(ledger.stretches.items, ledger.stretches.count, sizeof(struct stretch),
                   compare_by_thread);
        for (size_t i = 0; i < event_count; i++) {
            of_event[i] = free_ns[i] > 0 ? stretch_of(&ledger, i) : NULL;
            if (of_event[i]) {
                of_event[i]->wall_ns += (double)free_ns[i];
            }
        }
        settle_all(&ledger);
        for (size_t i = 0; i < event_count; i++) {
            shares[i] = free_ns[i] > 0 ? share_of(&ledger, i, of_event[i]) : shares[i];
        }
    }
    arena->failed |= ledger.arena.failed;
    free(ledger.stretches.items);
    arena_release(&ledger.arena);
    return arena->failed ? NULL : shares;
}
