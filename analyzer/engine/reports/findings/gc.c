/* Findings about GC pauses. */
#include "analyzer/engine/reports/findings/finding.h"

#include <math.h>
#include <string.h>

/* Where each finding starts. */
#define GC_OVERHEAD_PERCENT 5.0
#define LONG_PAUSE_NS 500e6

struct finding find_gc_overhead(const struct inquiry *inquiry)
{
    const struct pause_figures *pauses = &inquiry->gc->pauses;
    double percent = 100 - inquiry->gc->throughput_percent;
    if (!(percent >= GC_OVERHEAD_PERCENT)) {
        return NOTHING;
    }
    return (struct finding){
        "gc_overhead",
        cost_of_stop(inquiry, pauses->total),
        arena_format(inquiry->arena, "GC pauses take %.1f%% of the time", percent),
        pauses->count == 1
            ? arena_format(inquiry->arena, "One pause takes %s.", as_time(pauses->max).text)
            : arena_format(inquiry->arena, "%.0f pauses add up to %s; the longest is %s.",
                           pauses->count, as_time(pauses->total).text, as_time(pauses->max).text),
        "gc",
        ""};
}

struct finding find_long_pause(const struct inquiry *inquiry)
{
    const struct pause_figures *pauses = &inquiry->gc->pauses;
    if (!(pauses->max >= LONG_PAUSE_NS)) {
        return NOTHING;
    }
    return (struct finding){
        "long_pause",
        cost_of_stop(inquiry, pauses->max),
        arena_format(inquiry->arena, "A GC pause lasts %s", as_time(pauses->max).text),
        arena_format(inquiry->arena, "The median pause is %s.", as_time(pauses->p50).text),
        "gc",
        " --explain longest"};
}

/* A collection that a tool asked for says nothing of the program or of the collector. */
static bool is_asked_by_tool(const char *cause)
{
    static const char *const EXPLICIT_CAUSES[] = {
        "Heap Dump", "Heap Inspection", "Diagnostic Command", "JvmtiEnv ForceGarbageCollection"};
    for (size_t i = 0; i < COUNT_OF(EXPLICIT_CAUSES); i++) {
        if (strstr(cause, EXPLICIT_CAUSES[i])) {
            return true;
        }
    }
    return false;
}

static struct finding find_collections(const struct inquiry *inquiry, bool wants_explicit)
{
    const struct model *model = inquiry->view->model;
    const struct gc_pause *longest = NULL;
    size_t count = 0;
    double total_ns = 0;
    for (size_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        const char *cause = model_text(model, pause->cause);
        bool is_explicit = strstr(cause, "System.gc") != NULL;
        if (view_contains(inquiry->view, pause->start_ns) && is_explicit == wants_explicit &&
            (is_explicit || (pause->kind == PAUSE_FULL && !is_asked_by_tool(cause)))) {
            count++;
            total_ns += (double)pause->length_ns;
            longest = !longest || pause->length_ns > longest->length_ns ? pause : longest;
        }
    }
    if (!longest) {
        return NOTHING;
    }
    double middle = view_offset(inquiry->view, longest->start_ns + longest->length_ns / 2);
    return (struct finding){
        wants_explicit ? "explicit_gc" : "full_gc",
        cost_of_stop(inquiry, total_ns),
        wants_explicit ? "The program calls System.gc()" : "The collector needs Full GCs",
        arena_format(inquiry->arena, "%zu such pause%s, %s in all; the longest is %s (%s).", count,
                     plural_s((double)count), as_time(total_ns).text,
                     as_time((double)longest->length_ns).text,
                     longest->cause ? model_text(model, longest->cause) : "no cause given"),
        "gc",
        arena_format(inquiry->arena, " --explain %s",
                     model->is_untimed ? "longest" : quantity_format(middle, UNIT_OFFSET).text)};
}

struct finding find_full_gc(const struct inquiry *inquiry)
{
    return find_collections(inquiry, false);
}

struct finding find_explicit_gc(const struct inquiry *inquiry)
{
    return find_collections(inquiry, true);
}
