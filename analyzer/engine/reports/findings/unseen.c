#include "analyzer/engine/reports/findings/unseen.h"

#include "profile/format.h"

#include <math.h>

const char *unseen_subjects(const struct view *view, const struct gc_figures *gc,
                            struct arena *arena)
{
    const struct model *model = view->model;
    const struct {
        bool is_seen;
        const char *name;
    } subjects[] = {
        {kind_was_recorded(model, EVENT_CPU), "CPU time"},
        {kind_was_recorded(model, EVENT_WALL), "what threads wait for"},
        {kind_was_recorded(model, EVENT_LOCK), "lock waits"},
        {kind_was_recorded(model, EVENT_ALLOC), "allocation"},
        {kind_was_recorded(model, EVENT_LIVE), "the live heap"},
        {model_gauges(model, GAUGE_RESIDENT).count > 0 || kind_was_recorded(model, EVENT_NATIVE),
         "memory outside the heap"},
        {gc_is_recorded(model), "GC pauses"},
        {!isnan(gc->stopped_time), "safepoints"},
        {kind_was_recorded(model, EVENT_EXCEPTION), "exceptions"},
        {model_has_requests(model), "requests"},
    };
    const char *list = NULL;
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        if (!subjects[i].is_seen) {
            list = list ? arena_format(arena, "%s, %s", list, subjects[i].name) : subjects[i].name;
        }
    }
    return list;
}
