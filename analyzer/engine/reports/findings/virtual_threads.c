/* Findings about virtual threads that keep their carrier, or never get a monitor. */
#include "analyzer/engine/reports/findings/finding.h"

#include "profile/format.h"
#include "profile/virtual_threads.h"

#include <string.h>

/* Where each finding starts. */
#define PINNED_CARRIERS 0.25
#define PINNED_NS (NS_PER_SECOND / 2.0)
#define STUCK_THREADS 0.5
#define STUCK_NS NS_PER_SECOND
/* Less than this of the blocked time may be missing from lock time by chance. */
#define STUCK_SHARE 0.5

static bool is_root_of_virtual_thread(const char *name)
{
    return strcmp(name, "jdk.internal.vm.Continuation.enter") == 0;
}

/* `states` has a bit for each state that is kept. */
static struct view view_in_states(struct view view, bool are_mounted, unsigned states,
                                  struct arena *arena)
{
    const struct model *model = view.model;
    uint32_t unmounted = model_find_string(model, UNMOUNTED_THREADS_NAME);
    bool *keeps = ARENA_NEW(arena, bool, model->contexts.keys.count);
    for (uint32_t id = 0; keeps && id < model->contexts.keys.count; id++) {
        const struct context *context = model_context_at(model, id);
        keeps[id] = view.keeps_context[id] && (states & 1U << context_state(context)) &&
                    (model_label(model, context, KEY_THREAD) != unmounted) == are_mounted;
    }
    view.keeps_context = keeps ? keeps : view.keeps_context;
    return view;
}

struct view view_without_unmounted(struct view view, struct arena *arena)
{
    return view_in_states(view, true, ~0U, arena);
}

static struct finding name_line(const struct inquiry *inquiry, const struct tree *tree)
{
    const char *line = tree_name(tree, tree_child_at(tree, tree->nodes.items, 0));
    return (struct finding){.evidence = arena_format(inquiry->arena, "%s", line)};
}

static double time_in(struct view view)
{
    return tally_view(&view).value;
}

static struct view view_with_pinned_label(struct view view, struct arena *arena)
{
    const struct model *model = view.model;
    uint32_t key = model_find_string(model, FORMAT_LABEL_PINNED);
    bool *keeps = ARENA_NEW(arena, bool, model->contexts.keys.count);
    for (uint32_t id = 0; keeps && id < model->contexts.keys.count; id++) {
        keeps[id] = view.keeps_context[id] && context_label(model_context_at(model, id), key);
    }
    view.keeps_context = keeps ? keeps : view.keeps_context;
    return view;
}

struct finding find_pinned(const struct inquiry *inquiry)
{
    static const struct dimension *const LEVELS[] = {&BY_OWN};
    const unsigned running = 1U << STATE_RUNNING;
    struct arena *arena = inquiry->arena;
    struct view wall = view_with_metric(inquiry->view, METRIC_WALL);
    struct view virtual = view_through_functions(&wall, is_root_of_virtual_thread, arena);
    bool is_labelled = model_fact(wall.model, FACT_PINS_LABELLED) != NULL;
    struct view pinned =
        is_labelled
            ? view_with_pinned_label(wall, arena)
            : view_in_states(virtual, true, 1U << STATE_PARKED | 1U << STATE_BLOCKED, arena);
    double pinned_ns = time_in(pinned);
    if (pinned_ns < PINNED_NS || pinned_ns < PINNED_CARRIERS * inquiry->seconds * NS_PER_SECOND) {
        return NOTHING;
    }
    struct inquiry narrowed = *inquiry;
    narrowed.view = &pinned;
    const char *line =
        judge_groups(&narrowed, METRIC_WALL, LEVELS, COUNT_OF(LEVELS), name_line).evidence;
    if (!line) {
        return NOTHING;
    }
    double working_ns = time_in(view_in_states(virtual, true, running, arena));
    double queued_ns = time_in(view_in_states(wall, false, running, arena));
    const char *queue = queued_ns > 0 ? arena_format(arena, " Others waited %s for a carrier.",
                                                     as_time(queued_ns).text)
                                      : "";
    return (struct finding){
        "pinned",
        pinned_ns + queued_ns * pinned_ns / (pinned_ns + working_ns),
        "Virtual threads keep their carriers while they wait",
        arena_format(arena,
                     "%s pinned, or %.2f carriers at any time; mostly at %s.%s A thread is pinned "
                     "under a native frame, in a static initializer, and up to JDK 23 by "
                     "'synchronized'.",
                     as_time(pinned_ns).text, pinned_ns / NS_PER_SECOND / inquiry->seconds, line,
                     queue),
        "top",
        is_labelled
            ? " --state parked --by label:" FORMAT_LABEL_PINNED ",own"
            : " --state parked,blocked --root jdk.internal.vm.Continuation.enter --by thread,own"};
}

/* Lock time has a virtual thread's wait for a monitor once it ends. Wall time has it at once. */
struct finding find_stuck_virtual_threads(const struct inquiry *inquiry)
{
    static const struct dimension *const LEVELS[] = {&BY_OWN};
    struct arena *arena = inquiry->arena;
    struct view blocked = view_in_states(view_with_metric(inquiry->view, METRIC_WALL), false,
                                         1U << STATE_BLOCKED, arena);
    double blocked_ns = time_in(blocked);
    if (blocked_ns < STUCK_NS) {
        return NOTHING;
    }
    struct view locks = view_without_unmounted(view_with_metric(inquiry->view, METRIC_LOCK), arena);
    double stuck_ns =
        blocked_ns - time_in(view_through_functions(&locks, is_root_of_virtual_thread, arena));
    if (stuck_ns < STUCK_SHARE * blocked_ns ||
        stuck_ns < STUCK_THREADS * inquiry->seconds * NS_PER_SECOND) {
        return NOTHING;
    }
    struct inquiry narrowed = *inquiry;
    narrowed.view = &blocked;
    const char *line =
        judge_groups(&narrowed, METRIC_WALL, LEVELS, COUNT_OF(LEVELS), name_line).evidence;
    if (!line) {
        return NOTHING;
    }
    return (struct finding){
        "stuck_virtual_threads",
        stuck_ns,
        "Virtual threads are blocked on a monitor",
        arena_format(arena,
                     "%s of waiting, or %.2f threads at any time; mostly at %s. Lock waiting has "
                     "such a wait only once it ends. The holder is not known, and this may be a "
                     "deadlock.",
                     as_time(blocked_ns).text, blocked_ns / NS_PER_SECOND / inquiry->seconds, line),
        "top",
        " --state blocked --by thread,own"};
}
