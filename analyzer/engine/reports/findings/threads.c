/* Findings about what threads do. */
#include "analyzer/engine/reports/findings/finding.h"

#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/pools.h"
#include "profile/format.h"

#include <math.h>
#include <string.h>

/* Where each finding starts. */
#define LONE_THREAD_PERCENT 85.0
#define SATURATED_CORES 0.8
#define BUSY_POOL_THREAD_CORES 0.25

enum {
    ENOUGH_SAMPLES = 100
};

static bool has_colleagues(const struct model *model, const char *name, struct arena *arena)
{
    const char *pool = name_pool(arena, name);
    for (size_t i = 0; i < model->threads.count; i++) {
        const char *other = model_text(model, model->threads.items[i].name);
        if (strcmp(other, name) != 0 && strcmp(name_pool(arena, other), pool) == 0) {
            return true;
        }
    }
    return false;
}

struct finding find_lone_thread(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->view->model;
    struct view view = view_with_metric(inquiry->view, METRIC_CPU);
    double *cpu_ns = ARENA_NEW(inquiry->arena, double, model->threads.count);
    if (!cpu_ns || inquiry->seconds == 0 || metric_unit(model, METRIC_CPU) == UNIT_COUNT ||
        selection_names_threads(view.selection)) {
        return NOTHING;
    }
    double java_ns = 0;
    uint32_t busiest = 0;
    struct sample sample;
    for (struct cursor cursor = view_cursor(&view); cursor_next(&cursor, &sample);) {
        uint32_t thread = sample.context->thread;
        if (model->threads.items[thread].is_java && model->threads.items[thread].name) {
            java_ns += sample.value;
            cpu_ns[thread] += sample.value;
            busiest = cpu_ns[thread] > cpu_ns[busiest] ? thread : busiest;
        }
    }
    const char *name = model_text(model, model->threads.items[busiest].name);
    double percent = percent_of(cpu_ns[busiest], java_ns);
    double cores = cpu_ns[busiest] / NS_PER_SECOND / inquiry->seconds;
    bool is_in_pool = has_colleagues(model, name, inquiry->arena);
    if (!(percent >= LONE_THREAD_PERCENT) || model_fact_number(model, FACT_CPU_COUNT) == 1 ||
        cores < (is_in_pool ? BUSY_POOL_THREAD_CORES : SATURATED_CORES)) {
        return NOTHING;
    }
    return (struct finding){
        "single_thread",
        NO_COST,
        arena_format(inquiry->arena, "One thread does nearly all the work: %s", name),
        arena_format(inquiry->arena, "It uses %.2f cores, %.0f%% of the Java threads' CPU time.",
                     cores, percent),
        "top",
        arena_format(inquiry->arena, " --thread %s", name_shell_quote(inquiry->arena, name))};
}

struct finding find_few_samples(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->view->model;
    struct view view = view_with_metric(inquiry->view, METRIC_CPU);
    double samples = 0;
    struct sample sample;
    struct cursor cursor = view_cursor(&view);
    while (samples < ENOUGH_SAMPLES && cursor_next(&cursor, &sample)) {
        samples += sample.samples;
    }
    bool is_sampled =
        model->events[EVENT_CPU].length || model_fact_number(model, FACT_CPU_INTERVAL);
    if (!is_sampled || samples >= ENOUGH_SAMPLES ||
        model->events[EVENT_CPU].error_basis == ERROR_UNKNOWN) {
        return NOTHING;
    }
    return (struct finding){
        "few_samples",
        NO_COST,
        "There are too few CPU samples to rank methods",
        arena_format(inquiry->arena, "%.0f of the %d that it takes. Record for longer, or with %s.",
                     samples, ENOUGH_SAMPLES,
                     model_fact(model, FACT_AGENT_VERSION) ? "cpu=1ms" : "a shorter interval"),
        "threads",
        ""};
}
