#include "analyzer/engine/reports/gc/figures.h"

#include "analyzer/engine/reports/describe.h"
#include "profile/format.h"

#include <math.h>
#include <string.h>

/* Collections give the allocation rate if they span this share of the window. */
#define ENOUGH_COVERAGE 0.8

/* Running sums, after Welford, of numbers and of the times at which they were seen. */
struct moments {
    double count;
    double sum;
    double min;
    double max;
    double squares;
    double mean_time;
    double time_squares;
    double products;
};

static const struct moments NO_MOMENTS = {.min = NAN, .max = NAN};

static double mean_of(const struct moments *moments)
{
    return moments->count > 0 ? moments->sum / moments->count : NAN;
}

static double sum_of(const struct moments *moments)
{
    return moments->count > 0 ? moments->sum : NAN;
}

static void observe_at(struct moments *moments, double value, double seconds)
{
    double step = moments->count > 0 ? value - mean_of(moments) : 0;
    double time_step = seconds - moments->mean_time;
    moments->count++;
    moments->sum += value;
    moments->min = fmin(moments->min, value);
    moments->max = fmax(moments->max, value);
    moments->mean_time += time_step / moments->count;
    moments->squares += step * (value - mean_of(moments));
    moments->time_squares += time_step * (seconds - moments->mean_time);
    moments->products += step * (seconds - moments->mean_time);
}

static void observe(struct moments *moments, double value)
{
    observe_at(moments, value, 0);
}

static double seconds_of(int64_t nanoseconds)
{
    return (double)nanoseconds / (double)NS_PER_SECOND;
}

bool gc_is_recorded(const struct model *model)
{
    const char *option = model_fact(model, FACT_GC);
    return model->pauses.count > 0 || model->has_pause_log || (option && strcmp(option, "on") == 0);
}

const char *gc_pause_name(const struct model *model, const struct gc_pause *pause)
{
    static const char *const KIND_NAMES[] = {"Unknown", "Young", "Mixed", "Full", "Cycle"};
    return pause->name ? model_text(model, pause->name) : KIND_NAMES[pause->kind];
}

struct pause_list gc_pauses(const struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    struct pause_list pauses = {ARENA_NEW(arena, struct gc_pause, model->pauses.count), 0};
    for (size_t i = 0; pauses.items && i < model->pauses.count; i++) {
        if (view_contains(view, model->pauses.items[i].start_ns)) {
            pauses.items[pauses.count++] = model->pauses.items[i];
        }
    }
    return pauses;
}

const double *gc_sorted_lengths(struct pause_list pauses, struct arena *arena)
{
    double *lengths = ARENA_NEW(arena, double, pauses.count);
    if (lengths) {
        for (size_t i = 0; i < pauses.count; i++) {
            lengths[i] = (double)pauses.items[i].length_ns;
        }
        array_sort(lengths, pauses.count, sizeof *lengths, compare_doubles);
    }
    return lengths;
}

double percentile_of(const double *sorted, size_t count, double percent)
{
    if (!sorted || count == 0) {
        return NAN;
    }
    double rank = ceil(percent * (double)count / 100);
    return sorted[(size_t)fmax(1, fmin(rank, (double)count)) - 1];
}

struct pause_figures gc_measure_pauses(struct pause_list pauses, struct arena *arena)
{
    struct moments lengths = NO_MOMENTS;
    struct moments intervals = NO_MOMENTS;
    struct moments waits = NO_MOMENTS;
    for (size_t i = 0; i < pauses.count; i++) {
        const struct gc_pause *pause = &pauses.items[i];
        observe(&lengths, (double)pause->length_ns);
        if (i > 0 && pause->run == pause[-1].run) {
            observe(&intervals, (double)(pause->start_ns - pause[-1].start_ns));
        }
        if (pause->time_to_safepoint_ns >= 0) {
            observe(&waits, (double)pause->time_to_safepoint_ns);
        }
    }
    const double *sorted = gc_sorted_lengths(pauses, arena);
    return (struct pause_figures){
        .count = lengths.count,
        .total = lengths.sum,
        .min = lengths.min,
        .mean = round(mean_of(&lengths)),
        .deviation = lengths.count > 1 ? round(sqrt(lengths.squares / (lengths.count - 1))) : NAN,
        .p50 = percentile_of(sorted, pauses.count, 50),
        .p90 = percentile_of(sorted, pauses.count, 90),
        .p95 = percentile_of(sorted, pauses.count, 95),
        .p99 = percentile_of(sorted, pauses.count, 99),
        .max = lengths.max,
        .mean_interval = round(mean_of(&intervals)),
        .min_interval = intervals.min,
        .max_interval = intervals.max,
        .max_time_to_safepoint = waits.max,
    };
}

static double drop_of(const struct heap_change *change)
{
    return (double)(change->before_bytes - change->after_bytes);
}

static void raise_peaks(double *used, double *committed, const struct heap_change *change)
{
    if (change->is_known) {
        *used = fmax(*used, fmax((double)change->before_bytes, (double)change->after_bytes));
        *committed = change->committed_bytes ? fmax(*committed, (double)change->committed_bytes)
                                             : *committed;
    }
}

struct heap_figures gc_measure_heap(struct pause_list pauses, unsigned kinds)
{
    struct heap_figures figures;
    figures.max_before = figures.max_young = figures.max_old = NAN;
    figures.max_committed = figures.max_young_committed = figures.max_old_committed = NAN;
    struct moments freed = NO_MOMENTS;
    struct moments promoted = NO_MOMENTS;
    struct moments after = NO_MOMENTS;
    struct moments increase = NO_MOMENTS;
    double paused_seconds = 0;
    const struct gc_pause *previous = NULL;
    for (size_t i = 0; i < pauses.count; i++) {
        const struct gc_pause *pause = &pauses.items[i];
        if (!pause->heap.is_known || !(kinds & 1U << pause->kind)) {
            continue;
        }
        paused_seconds += seconds_of(pause->length_ns);
        observe(&freed, drop_of(&pause->heap));
        observe_at(&after, (double)pause->heap.after_bytes,
                   seconds_of(pause->start_ns - pauses.items[0].start_ns));
        if (pause->kind == PAUSE_YOUNG && pause->young.is_known) {
            observe(&promoted, fmax(0, drop_of(&pause->young) - drop_of(&pause->heap)));
        }
        if (previous && previous->run == pause->run) {
            observe(&increase, (double)(pause->heap.after_bytes - previous->heap.after_bytes));
        }
        raise_peaks(&figures.max_before, &figures.max_committed, &pause->heap);
        raise_peaks(&figures.max_young, &figures.max_young_committed, &pause->young);
        raise_peaks(&figures.max_old, &figures.max_old_committed, &pause->old);
        previous = pause;
    }
    figures.freed = sum_of(&freed);
    figures.mean_freed = round(mean_of(&freed));
    figures.freed_per_paused_second = paused_seconds > 0 ? freed.sum / paused_seconds : NAN;
    figures.promoted = sum_of(&promoted);
    figures.mean_promoted = round(mean_of(&promoted));
    figures.mean_after = round(mean_of(&after));
    figures.max_after = after.max;
    figures.after_slope = after.time_squares > 0 ? after.products / after.time_squares : NAN;
    figures.mean_increase = round(mean_of(&increase));
    return figures;
}

/*
 * Where memory is freed between pauses, whole cycles stand in for them, with no length. Pauses that
 * free memory too, as when Shenandoah runs out of it, go between them. Empty for other collectors.
 */
static struct pause_list freeing_cycles(const struct view *view, struct pause_list pauses,
                                        struct arena *arena)
{
    const struct model *model = view->model;
    size_t most = model->phases.count > 0 ? model->phases.count + pauses.count : 0;
    struct pause_list cycles = {ARENA_NEW(arena, struct gc_pause, most), 0};
    size_t next = 0;
    for (size_t i = 0; cycles.items && i < model->phases.count; i++) {
        const struct gc_phase *phase = &model->phases.items[i];
        if (!phase->heap.is_known || !view_contains(view, phase->start_ns)) {
            continue;
        }
        while (next < pauses.count && pauses.items[next].start_ns < phase->start_ns) {
            cycles.items[cycles.count++] = pauses.items[next++];
        }
        cycles.items[cycles.count++] =
            (struct gc_pause){.start_ns = phase->start_ns,
                              .kind = PAUSE_CYCLE,
                              .run = next > 0 ? pauses.items[next - 1].run : 0,
                              .heap = phase->heap};
    }
    while (cycles.count > 0 && next < pauses.count) {
        cycles.items[cycles.count++] = pauses.items[next++];
    }
    return cycles;
}

/* The heap's rise between collections is exact, but samples cover the whole window. */
static double allocation_rate(const struct view *view, struct pause_list collections,
                              bool frees_in_pauses, struct arena *arena)
{
    double bytes = 0;
    double seconds = 0;
    size_t run_count = 0;
    for (size_t i = 0; i < collections.count; i++) {
        run_count =
            collections.items[i].run < run_count ? run_count : (size_t)collections.items[i].run + 1;
    }
    const struct gc_pause **latest = ARENA_NEW(arena, const struct gc_pause *, run_count);
    const struct span *spans = view->model->spans.items;
    for (size_t i = 0, span = 0; latest && i < collections.count; i++) {
        const struct gc_pause *each = &collections.items[i];
        while (span + 1 < view->model->spans.count && spans[span + 1].start_ns <= each->start_ns) {
            span++;
        }
        const struct gc_pause *previous = latest[each->run];
        /* What lies between two spans is unknown, as when a file of a rotation is missing. */
        if (each->heap.is_known && previous &&
            (span == 0 || previous->start_ns >= spans[span].start_ns)) {
            bytes += fmax(0, (double)(each->heap.before_bytes - previous->heap.after_bytes));
            seconds += seconds_of(each->start_ns - previous->start_ns);
        }
        latest[each->run] = each->heap.is_known ? each : previous;
    }
    bool is_exact = frees_in_pauses && !model_has_replicas(view->model, view->window) &&
                    seconds >= ENOUGH_COVERAGE * view_seconds(view);
    if (!is_exact && view->model->events[EVENT_ALLOC].length > 0) {
        struct view whole = view_unfiltered(view, arena); /* as the pauses are the whole JVM's */
        struct view allocation = view_with_metric(&whole, METRIC_ALLOC);
        return tally_view(&allocation).value / view_seconds(view);
    }
    return seconds > 0 ? bytes / seconds : NAN;
}

static void measure_marking(const struct model *model, struct pause_list pauses,
                            struct gc_figures *figures)
{
    struct moments occupancy = NO_MOMENTS;
    for (size_t i = 0; i < pauses.count; i++) {
        const struct gc_pause *pause = &pauses.items[i];
        const char *name = model_text(model, pause->name);
        const struct heap_change *space =
            pause->kind == PAUSE_CYCLE && pause->old.is_known ? &pause->old : &pause->heap;
        if (*name && space->committed_bytes > 0 &&
            (strstr(name, "Initial Mark") || strstr(name, "Concurrent Start"))) {
            observe(&occupancy,
                    percent_of((double)space->before_bytes, (double)space->committed_bytes));
        }
        figures->full_count += pause->kind == PAUSE_FULL;
        figures->full_time += pause->kind == PAUSE_FULL ? (double)pause->length_ns : 0;
    }
    figures->mean_initiating_percent = mean_of(&occupancy);
    figures->max_initiating_percent = occupancy.max;
}

/* Adds the part of a span that lies in `*uncounted`, and moves that past it. Spans may nest. */
static double count_once(struct span *uncounted, int64_t start_ns, int64_t length_ns)
{
    struct span span = {start_ns, start_ns + length_ns};
    int64_t overlap = span_overlap(span, *uncounted);
    uncounted->start_ns = overlap > 0 ? span.end_ns : uncounted->start_ns;
    return (double)overlap;
}

static void measure_time(const struct view *view, bool has_replicas, struct gc_figures *figures)
{
    const struct model *model = view->model;
    double paused = 0;
    struct span uncounted = view->window;
    for (size_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        struct span span = {pause->start_ns, pause->start_ns + pause->length_ns};
        /* Pauses of replicas all count, even if they overlap, as each stops another JVM. */
        paused += has_replicas ? (double)span_overlap(span, view->window)
                               : count_once(&uncounted, pause->start_ns, pause->length_ns);
    }
    figures->throughput_percent =
        gc_is_recorded(model) ? 100 - percent_of(paused, figures->duration) : NAN;
    figures->concurrent_time = model->phases.count && !model->is_untimed ? 0 : NAN;
    uncounted = view->window;
    for (size_t i = 0; i < model->phases.count; i++) {
        const struct gc_phase *phase = &model->phases.items[i];
        figures->concurrent_time += count_once(&uncounted, phase->start_ns, phase->length_ns);
    }
    figures->paused_time = paused;
    figures->safepoints = safepoints_measure(view);
    /* Each pause lies in a safepoint, but a log may have left that out. */
    figures->stopped_time = paused > figures->safepoints.time ? paused : figures->safepoints.time;
    figures->stopped_percent = percent_of(figures->stopped_time, figures->duration);
}

struct gc_figures gc_measure(const struct view *view, struct arena *arena)
{
    struct pause_list pauses = gc_pauses(view, arena);
    struct pause_list cycles = freeing_cycles(view, pauses, arena);
    bool frees_in_pauses = cycles.count == 0;
    struct pause_list collections = frees_in_pauses ? pauses : cycles;
    bool is_timed = !view->model->is_untimed;
    struct gc_figures figures = {
        .pauses = gc_measure_pauses(pauses, arena),
        .heap = gc_measure_heap(collections, ALL_PAUSE_KINDS),
        .full = gc_measure_heap(pauses, 1U << PAUSE_FULL),
        .other = gc_measure_heap(collections, ~(1U << PAUSE_FULL)),
        .cycle = gc_measure_heap(collections, 1U << PAUSE_CYCLE),
        .duration = is_timed ? (double)model_jvm_time_ns(view->model, view->window) : NAN,
        .allocated_per_second =
            is_timed ? allocation_rate(view, collections, frees_in_pauses, arena) : NAN,
    };
    if (!frees_in_pauses) {
        figures.heap.freed_per_paused_second = figures.other.freed_per_paused_second = NAN;
        figures.cycle.freed_per_paused_second = NAN;
    }
    /* The next pause may be another JVM's. */
    bool has_replicas = model_has_replicas(view->model, view->window);
    if (has_replicas) {
        figures.full.mean_increase = figures.other.mean_increase = NAN;
    }
    if (!is_timed || has_replicas) {
        figures.pauses.mean_interval = figures.pauses.min_interval = NAN;
        figures.pauses.max_interval = figures.full.after_slope = figures.other.after_slope = NAN;
    }
    figures.promoted_per_second = figures.heap.promoted / figures.duration * NS_PER_SECOND;
    figures.freed_per_second = figures.heap.freed / figures.duration * NS_PER_SECOND;
    figures.heap.max_before = fmax(figures.heap.max_before, gauge_peak(view, GAUGE_HEAP_USED));
    figures.heap.max_committed =
        fmax(figures.heap.max_committed, gauge_peak(view, GAUGE_HEAP_COMMITTED));
    measure_marking(view->model, pauses, &figures);
    measure_time(view, has_replicas, &figures);
    return figures;
}
