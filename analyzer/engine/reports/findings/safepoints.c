/* The finding about stops of the application that are not the collector's work. */
#include "analyzer/engine/reports/findings/finding.h"

/* Either is enough: one stop this long, or this share of the time. */
#define LONG_STOP_NS 500e6
#define STOPPED_PERCENT 10.0

/* The safepoint with the most time that is in the window and is no GC pause, or NULL. */
static const struct record *find_longest(const struct view *view, double *longest_ns)
{
    const struct model *model = view->model;
    const struct gc_pause *pauses = model->pauses.items;
    const struct record *longest = NULL;
    size_t first_pause = 0;
    *longest_ns = 0;
    for (size_t i = 0; i < model->records[RECORD_SAFEPOINT].count; i++) {
        const struct record *safepoint = &model->records[RECORD_SAFEPOINT].items[i];
        struct span whole = {safepoint->start_ns, safepoint->start_ns + safepoint->length_ns};
        struct span span = span_intersection(whole, view->window);
        int64_t other_ns = span_overlap(whole, view->window);
        while (first_pause < model->pauses.count &&
               pauses[first_pause].start_ns + pauses[first_pause].length_ns <= whole.start_ns) {
            first_pause++;
        }
        for (size_t next = first_pause;
             (double)other_ns > *longest_ns && next < model->pauses.count &&
             pauses[next].start_ns < span.end_ns;
             next++) {
            int64_t start_ns = pauses[next].start_ns;
            other_ns -=
                span_overlap((struct span){start_ns, start_ns + pauses[next].length_ns}, span);
        }
        if ((double)other_ns > *longest_ns) {
            longest = safepoint;
            *longest_ns = (double)other_ns;
        }
    }
    return longest;
}

static bool was_slow_to_reach(const struct record *safepoint)
{
    return safepoint->numbers[SAFEPOINT_TIME_TO_REACH] > safepoint->length_ns / 2;
}

static const char *describe_longest(const struct model *model, const struct record *safepoint,
                                    struct arena *arena)
{
    const char *text = arena_format(arena, "The longest is %s, for the operation %s",
                                    as_time((double)safepoint->length_ns).text,
                                    safepoint_operation(model, safepoint));
    if (!was_slow_to_reach(safepoint)) {
        return text;
    }
    const char *thread = safepoint_late_thread(model, safepoint);
    return arena_format(arena, "%s; %s of it was the wait for %s%s to stop", text,
                        as_time((double)safepoint->numbers[SAFEPOINT_TIME_TO_REACH]).text,
                        thread ? "the thread " : "threads", thread ? thread : "");
}

struct finding find_long_safepoint(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->view->model;
    struct arena *arena = inquiry->arena;
    if (model->is_untimed) {
        return NOTHING; /* pauses cannot be placed in their safepoints */
    }
    double other_ns = inquiry->gc->stopped_time - inquiry->gc->paused_time;
    double percent = percent_of(other_ns, inquiry->gc->duration);
    double longest_ns;
    const struct record *longest = find_longest(inquiry->view, &longest_ns);
    if (!(percent >= STOPPED_PERCENT && other_ns >= LONG_STOP_NS) && longest_ns < LONG_STOP_NS) {
        return NOTHING;
    }
    other_ns = fmax(other_ns, longest_ns);
    const char *site =
        longest && was_slow_to_reach(longest) ? safepoint_late_site(model, longest, arena) : NULL;
    const char *title = gc_is_recorded(model)
                            ? "All threads stand still at safepoints, apart from GC pauses"
                            : "All threads stand still at safepoints, which may be GC pauses";
    return (struct finding){
        "long_safepoint",
        cost_of_stop(inquiry, other_ns),
        site ? arena_format(arena, "All threads stand still while the JVM waits for %s", site)
             : title,
        arena_format(arena, "%s in all, %.0f%% of the time. %s.", as_time(other_ns).text,
                     percent_of(other_ns, inquiry->gc->duration),
                     longest ? describe_longest(model, longest, arena)
                             : "They were not recorded one by one"),
        "gc",
        ""};
}
