/* The finding about a JVM that still compiles much. */
#include "analyzer/engine/reports/findings/finding.h"

#include "analyzer/engine/reports/warm_up.h"
#include "analyzer/engine/select/sites.h"
#include "profile/format.h"

#include <string.h>

#define JIT_PERCENT 25.0
#define JIT_CORES 0.1
#define MIN_JIT_CPU_NS 500e6
#define CLASS_LOADING_PERCENT 5.0

/* Every JVM compiles much at first, which is no news in a short run that is seen from its start. */
#define START_UP_NS (5 * NS_PER_SECOND)
#define SHORT_RUN_NS (60 * NS_PER_SECOND)

static bool should_be_warm(const struct view *view)
{
    int64_t start_ns = model_fact_number(view->model, FACT_JVM_START);
    start_ns = start_ns > 0 ? start_ns : view->model->extent.start_ns;
    return view->window.start_ns - START_UP_NS >= start_ns ||
           view->window.end_ns - SHORT_RUN_NS >= start_ns;
}

static bool loads_a_class(const struct model *model, struct stack stack)
{
    static const char DEFINE[] = "java.lang.ClassLoader.defineClass";
    for (size_t i = 0; i < stack.depth; i++) {
        if (strncmp(model_jvm_name(model, stack.frames[i]), DEFINE, strlen(DEFINE)) == 0) {
            return true;
        }
    }
    return false;
}

/* The line of own code that spends most on defining classes, if that is notable; or NULL. */
static const char *class_loading_site(const struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    struct view cpu = view_with_metric(view, METRIC_CPU);
    const uint8_t *ownerships = site_ownerships(model, arena);
    double *by_stack = ARENA_NEW(arena, double, model->stacks.keys.count);
    double *by_line = ARENA_NEW(arena, double, model->frames.keys.count);
    if (!ownerships || !by_stack || !by_line) {
        return NULL;
    }
    double all_ns = 0;
    struct sample sample;
    for (struct cursor cursor = view_cursor(&cpu); cursor_next(&cursor, &sample);) {
        by_stack[sample.stack] += sample.value;
        all_ns += sample.value;
    }
    uint32_t most = 0;
    for (uint32_t id = 0; id < model->stacks.keys.count; id++) {
        if (by_stack[id] > 0 && loads_a_class(model, model_stack_at(model, id))) {
            uint32_t line = site_own_frame(model_stack_at(model, id), ownerships);
            by_line[line] += by_stack[id];
            most = by_line[line] > by_line[most] ? line : most;
        }
    }
    return percent_of(by_line[most], all_ns) >= CLASS_LOADING_PERCENT
               ? site_frame_name(model, most, arena)
               : NULL;
}

struct finding find_warming_up(const struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    if (!should_be_warm(inquiry->view)) {
        return NOTHING;
    }
    struct warm_up warm_up = warm_up_measure(inquiry->view, arena);
    if (!(warm_up.jit_percent >= JIT_PERCENT) || warm_up.jit_cpu_ns < MIN_JIT_CPU_NS ||
        warm_up.jit_cpu_ns < JIT_CORES * inquiry->seconds * NS_PER_SECOND) {
        return NOTHING;
    }
    const char *site = class_loading_site(inquiry->view, arena);
    return (struct finding){
        "warming_up",
        warm_up.jit_cpu_ns,
        site ? arena_format(arena, "The JVM is still warming up, and loads classes at %s", site)
             : "The JVM is still warming up",
        arena_format(arena, "The JIT compiler takes %s%s, %.0f%% of the CPU time; the run is %s.",
                     warm_up.is_elapsed ? "up to " : "", as_time(warm_up.jit_cpu_ns).text,
                     warm_up.jit_percent, warm_up_text(inquiry->view, &warm_up, arena)),
        "phases",
        ""};
}
