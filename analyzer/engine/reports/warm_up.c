#include "analyzer/engine/reports/warm_up.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/select/jvm_threads.h"
#include "profile/format.h"

#include <math.h>

/* The warm-up ends where the JIT's CPU time so far is furthest above this share of all CPU time.
 * So neither an idle wait for the first load nor one late burst of compilation moves it. */
#define STEADY_JIT_SHARE 0.1
#define MIN_WARM_UP_CPU_NS 100e6
#define MIN_STEADY_NS (2 * NS_PER_SECOND)

enum {
    MAX_ROWS = 8
};

static struct view whole_cpu(const struct view *view, struct arena *arena)
{
    struct view cpu = view_with_metric(view, METRIC_CPU);
    size_t count = view->model->contexts.keys.count;
    bool *keeps = ARENA_NEW(arena, bool, count);
    for (size_t id = 0; keeps && id < count; id++) {
        keeps[id] = true;
    }
    cpu.keeps_context = keeps ? keeps : view->keeps_context;
    cpu.keeps_request = NULL;
    cpu.stacks = NULL;
    return cpu;
}

/* Our agent samples every thread. Other profilers may not see the compiler's. */
static bool sees_compiler(const struct model *model, double jit_cpu_ns)
{
    return !model->is_untimed && metric_unit(model, METRIC_CPU) == UNIT_NANOSECONDS &&
           (jit_cpu_ns > 0 || model_fact(model, FACT_AGENT_VERSION));
}

static struct span span_of(const struct gauge *gauge)
{
    return (struct span){gauge->time_ns - gauge->length_ns, gauge->time_ns};
}

/* JFR does not sample the compiler, but has its elapsed time and the process's load. Only the time
 * that both cover counts. Returns the process's CPU time in it. */
static double measure_elapsed(const struct view *cpu, struct warm_up *warm_up)
{
    gauge_series compiling = model_gauges(cpu->model, GAUGE_COMPILE_TIME);
    gauge_series loads = model_gauges(cpu->model, GAUGE_PROCESS_CPU);
    double all_ns = 0;
    double max_excess_ns = MIN_WARM_UP_CPU_NS;
    size_t first = 0;
    for (size_t i = 0; i < compiling.count; i++) {
        const struct gauge *jit = &compiling.items[i];
        struct span span = span_intersection(span_of(jit), cpu->window);
        while (first < loads.count && loads.items[first].time_ns <= span.start_ns) {
            first++;
        }
        for (size_t j = first; j < loads.count && span_of(&loads.items[j]).start_ns < span.end_ns;
             j++) {
            const struct gauge *load = &loads.items[j];
            double overlap_ns = (double)span_overlap(span_of(load), span);
            if (load->process == jit->process && overlap_ns > 0) {
                double used_ns = (double)load->value * overlap_ns / (double)load->length_ns;
                all_ns += used_ns;
                warm_up->jit_cpu_ns +=
                    fmin(used_ns, (double)jit->value * overlap_ns / (double)jit->length_ns);
            }
        }
        double excess_ns = warm_up->jit_cpu_ns - STEADY_JIT_SHARE * all_ns;
        if (excess_ns > max_excess_ns) {
            max_excess_ns = excess_ns;
            warm_up->steady_ns = span.end_ns;
        }
    }
    return all_ns;
}

static struct warm_up measure(const struct view *cpu, const uint8_t *roles)
{
    struct warm_up warm_up = {
        .steady_ns = cpu->window.start_ns,
        .loaded_classes = round(gauge_sum(cpu, GAUGE_LOADED_CLASSES)),
        .compilations = round(gauge_sum(cpu, GAUGE_COMPILATIONS)),
        .deoptimizations = round(gauge_sum(cpu, GAUGE_DEOPTIMIZATIONS)),
    };
    double all_ns = 0;
    double max_excess_ns = MIN_WARM_UP_CPU_NS;
    struct sample sample;
    for (struct cursor cursor = view_cursor(cpu); roles && cursor_next(&cursor, &sample);) {
        all_ns += sample.value;
        warm_up.jit_cpu_ns += roles[sample.context->thread] == THREAD_COMPILER ? sample.value : 0;
        double excess_ns = warm_up.jit_cpu_ns - STEADY_JIT_SHARE * all_ns;
        if (excess_ns > max_excess_ns) {
            max_excess_ns = excess_ns;
            warm_up.steady_ns = sample.time_ns;
        }
    }
    warm_up.is_known = all_ns > 0 && sees_compiler(cpu->model, warm_up.jit_cpu_ns);
    if (!warm_up.is_known && warm_up.jit_cpu_ns == 0) {
        all_ns = measure_elapsed(cpu, &warm_up);
        warm_up.is_known = warm_up.is_elapsed = all_ns > 0;
    }
    warm_up.is_steady = warm_up.steady_ns == cpu->window.start_ns ||
                        warm_up.steady_ns + MIN_STEADY_NS <= cpu->window.end_ns;
    warm_up.jit_cpu_ns = warm_up.is_known ? warm_up.jit_cpu_ns : NAN;
    warm_up.jit_percent = percent_of(warm_up.jit_cpu_ns, all_ns);
    return warm_up;
}

struct warm_up warm_up_measure(const struct view *view, struct arena *arena)
{
    struct view cpu = whole_cpu(view, arena);
    return measure(&cpu, thread_roles(view->model, arena));
}

const char *warm_up_text(const struct view *view, const struct warm_up *warm_up,
                         struct arena *arena)
{
    if (!warm_up->is_steady) {
        return "not steady by the end";
    }
    double offset = view_offset(view, warm_up->steady_ns);
    return warm_up->steady_ns == view->window.start_ns
               ? "steady throughout"
               : arena_format(arena, "steady from %s", quantity_format(offset, UNIT_OFFSET).text);
}

void warm_up_table(const struct view *view, struct result *result)
{
    struct view cpu = whole_cpu(view, &result->arena);
    const uint8_t *roles = thread_roles(view->model, &result->arena);
    struct warm_up whole = measure(&cpu, roles);
    if (!whole.is_known && isnan(whole.loaded_classes)) {
        return;
    }
    const struct column columns[] = {
        {"start_ns", "FROM", UNIT_OFFSET, 0},
        {"loaded_classes", "CLASSES LOADED", UNIT_COUNT, 0},
        {"compilations", "COMPILATIONS", UNIT_COUNT, 0},
        {"deoptimizations", "DEOPTIMIZATIONS", UNIT_COUNT, 0},
        {"jit_percent", "JIT'S SHARE OF CPU", UNIT_PERCENT, 0},
    };
    const char *title = whole.is_known ? arena_format(&result->arena, "Warm-up: %s",
                                                      warm_up_text(view, &whole, &result->arena))
                                       : "Warm-up";
    struct table *table = result_table(result, TABLE_ROWS, "warm_up", title);
    table_columns(table, columns, COUNT_OF(columns));
    if (whole.is_elapsed) {
        result_note(result, "The JIT's share is an upper bound: JFR gives the compiler's elapsed "
                            "time, which includes waiting for a CPU.");
    }
    int64_t length_ns = view->window.end_ns - view->window.start_ns;
    int64_t step_ns = (length_ns / MAX_ROWS / NS_PER_SECOND + 1) * NS_PER_SECOND;
    for (int64_t time_ns = view->window.start_ns; time_ns < view->window.end_ns;
         time_ns += step_ns) {
        struct view step = view_with_window(
            &cpu, span_intersection((struct span){time_ns, time_ns + step_ns}, view->window));
        struct warm_up part = measure(&step, roles);
        table_row(table, 0);
        table_number(table, view_offset(view, time_ns));
        table_number(table, part.loaded_classes);
        table_number(table, part.compilations);
        table_number(table, part.deoptimizations);
        table_number(table, part.jit_percent);
    }
}
