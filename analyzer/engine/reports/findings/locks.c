/* Findings about locks. */
#include "analyzer/engine/reports/findings/finding.h"

#include "analyzer/engine/select/sites.h"

#include <string.h>

/* Where the finding starts. */
#define LOCK_WAITING_THREADS 0.1
/* While a thread waits for a permit that limits some work, another is doing that work. */
#define PERMIT_HOLDING_THREADS 0.8

#define SEMAPHORE_CLASS "java.util.concurrent.Semaphore"

enum {
    MAX_THREADS_IN_TEXT = 6
};

static bool is_semaphore(const struct model *model, const struct context *context)
{
    const char *class_name = model_text(model, context_label(context, KEY_CLASS));
    return strncmp(class_name, SEMAPHORE_CLASS, strlen(SEMAPHORE_CLASS)) == 0;
}

/* The caller of the Semaphore's own methods, or NO_ID if the stack has none of those. */
static uint32_t caller_of_semaphore(const struct model *model, struct stack stack)
{
    for (size_t i = stack.depth - 1; i-- > 0;) {
        const char *method = model_jvm_name(model, stack.frames[i]);
        if (strncmp(method, SEMAPHORE_CLASS, strlen(SEMAPHORE_CLASS)) == 0) {
            return model_frame_at(model, stack.frames[i + 1])->function;
        }
    }
    return NO_ID;
}

/* By thread: whether other threads were at work in a method in which it waited on a Semaphore. */
static const bool *find_limited_threads(const struct inquiry *inquiry, const struct view *locks)
{
    const struct model *model = locks->model;
    struct view wall = view_with_metric(locks, METRIC_WALL);
    const struct tally *by_stack = tally_stacks(&wall, inquiry->arena);
    double *working_ns = ARENA_NEW(inquiry->arena, double, model->functions.keys.count);
    uint32_t *last_stack = ARENA_NEW(inquiry->arena, uint32_t, model->functions.keys.count);
    bool *is_limited = ARENA_NEW(inquiry->arena, bool, model->threads.count);
    if (inquiry->arena->failed) {
        return NULL;
    }
    for (uint32_t id = 1; id < model->stacks.keys.count; id++) {
        struct stack stack = model_stack_at(model, id);
        bool is_work = by_stack[id].value > 0 && caller_of_semaphore(model, stack) == NO_ID;
        for (size_t i = 0; is_work && i < stack.depth; i++) {
            uint32_t function = model_frame_at(model, stack.frames[i])->function;
            working_ns[function] += last_stack[function] != id ? by_stack[id].value : 0;
            last_stack[function] = id;
        }
    }
    struct sample sample;
    for (struct cursor cursor = view_cursor(locks); cursor_next(&cursor, &sample);) {
        uint32_t caller = is_semaphore(model, sample.context)
                              ? caller_of_semaphore(model, model_stack_at(model, sample.stack))
                              : NO_ID;
        is_limited[sample.context->thread] |=
            caller != NO_ID &&
            working_ns[caller] >= PERMIT_HOLDING_THREADS * inquiry->seconds * NS_PER_SECOND;
    }
    return is_limited;
}

/* A Semaphore also serves to wait for work. That is no contention, unless a request is waiting. */
static struct view without_idle_waits(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->view->model;
    struct view view = view_with_metric(inquiry->view, METRIC_LOCK);
    bool *keeps = ARENA_NEW(inquiry->arena, bool, model->contexts.keys.count);
    const bool *is_limited = NULL;
    for (uint32_t id = 0; !inquiry->arena->failed && id < model->contexts.keys.count; id++) {
        const struct context *context = model_context_at(model, id);
        keeps[id] = view.keeps_context[id];
        if (keeps[id] && is_semaphore(model, context) && !context_label(context, KEY_REQUEST)) {
            is_limited = is_limited ? is_limited : find_limited_threads(inquiry, &view);
            keeps[id] = is_limited && is_limited[context->thread];
        }
    }
    view.keeps_context = inquiry->arena->failed ? view.keeps_context : keeps;
    return view;
}

static const char *describe_holder(const struct tree *tree, const struct node *line,
                                   struct arena *arena)
{
    const struct node *holder = tree_child_at(tree, line, 0);
    if (!holder || strcmp(tree_name(tree, holder), UNKNOWN_NAME) == 0) {
        return "";
    }
    return arena_format(arena, " For %.0f%% of the wait there, it was held by %s.",
                        percent_of(holder->total->value, line->total->value),
                        tree_name(tree, holder));
}

static struct finding judge_lock(const struct inquiry *inquiry, const struct tree *tree)
{
    const struct node *lock = tree_child_at(tree, tree->nodes.items, 0);
    double threads = lock->total->value / NS_PER_SECOND / inquiry->seconds;
    if (threads < LOCK_WAITING_THREADS) {
        return NOTHING;
    }
    const struct node *line = tree_child_at(tree, lock, 0);
    const char *holder = describe_holder(tree, line, inquiry->arena);
    return (struct finding){
        "contended_lock",
        lock->total->value,
        arena_format(inquiry->arena, "Threads wait for a lock of %s", tree_name(tree, lock)),
        arena_format(inquiry->arena, "%s of waiting, or %.2f threads at any time; mostly at %s.%s",
                     as_time(lock->total->value).text, threads, tree_name(tree, line), holder),
        "top",
        *holder ? " --metric lock --by class,own,holder" : " --metric lock --by class,site"};
}

struct finding find_contended_lock(const struct inquiry *inquiry)
{
    static const struct dimension *const LEVELS[] = {&BY_CLASS, &BY_OWN, &BY_HOLDER};
    struct view view = without_idle_waits(inquiry);
    struct inquiry narrowed = *inquiry;
    narrowed.view = &view;
    return judge_groups(&narrowed, METRIC_LOCK, LEVELS, COUNT_OF(LEVELS), judge_lock);
}

static const struct thread *thread_of(const struct model *model, const struct record *record)
{
    return &model->threads.items[model_context_at(model, record->context)->thread];
}

/* The record of the thread that holds the lock which this one's thread waits for, or NULL. */
static const struct record *next_in_cycle(const struct model *model,
                                          const struct record *const *of_thread,
                                          const struct record *record)
{
    for (size_t id = 0; id < model->threads.count; id++) {
        const struct thread *thread = &model->threads.items[id];
        if (of_thread[id] && thread->os_id == record->numbers[WAITER_HOLDER] &&
            thread->process == thread_of(model, record)->process) {
            return of_thread[id];
        }
    }
    return NULL;
}

static const char *describe_cycle(const struct inquiry *inquiry,
                                  const struct record *const *of_thread, const struct record *first)
{
    const struct model *model = inquiry->view->model;
    struct arena *arena = inquiry->arena;
    const uint8_t *ownerships = site_ownerships(model, arena);
    const char *text = "";
    const struct record *record = first;
    for (int count = 0; ownerships && record && (count == 0 || record != first); count++) {
        if (count == MAX_THREADS_IN_TEXT) {
            return arena_format(arena, "%s; and so on", text);
        }
        const struct record *next = next_in_cycle(model, of_thread, record);
        uint32_t frame = site_own_frame(model_stack_at(model, record->stack), ownerships);
        uint32_t lock = context_label(model_context_at(model, record->context), KEY_CLASS);
        text =
            arena_format(arena, "%s%s%s waits at %s for a lock (%s) that %s holds", text,
                         count ? "; " : "", model_text(model, thread_of(model, record)->name),
                         site_frame_name(model, frame, arena), model_text(model, lock),
                         next ? model_text(model, thread_of(model, next)->name) : "another thread");
        record = next;
    }
    return text;
}

struct finding find_deadlock(const struct inquiry *inquiry)
{
    const struct view *view = inquiry->view;
    const struct model *model = view->model;
    const struct record **of_thread =
        ARENA_NEW(inquiry->arena, const struct record *, model->threads.count);
    const struct record *longest = NULL;
    /* A deadlock is written again and again while it lasts, each time from its start. */
    for (size_t i = 0; of_thread && i < model->records[RECORD_DEADLOCK].count; i++) {
        const struct record *record = &model->records[RECORD_DEADLOCK].items[i];
        const struct record **kept = &of_thread[model_context_at(model, record->context)->thread];
        struct span span = {record->start_ns, record->start_ns + record->length_ns};
        if (span_overlap(span, view->window) > 0 &&
            (!*kept || record->length_ns > (*kept)->length_ns)) {
            *kept = record;
        }
    }
    size_t threads = 0;
    double cost_ns = 0;
    for (size_t id = 0; of_thread && id < model->threads.count; id++) {
        const struct record *record = of_thread[id];
        if (record && view->keeps_context[record->context]) {
            struct span span = {record->start_ns, record->start_ns + record->length_ns};
            longest = !longest || record->length_ns > longest->length_ns ? record : longest;
            cost_ns += (double)span_overlap(span, view->window);
        }
        threads += record != NULL;
    }
    if (!longest) {
        return NOTHING;
    }
    double start = fmax(0, view_offset(view, longest->start_ns));
    return (struct finding){FINDING_DEADLOCK,
                            cost_ns,
                            arena_format(inquiry->arena, "%zu threads are in a deadlock", threads),
                            arena_format(inquiry->arena, "From %s on, for at least %s: %s.",
                                         quantity_format(start, UNIT_OFFSET).text,
                                         as_time((double)longest->length_ns).text,
                                         describe_cycle(inquiry, of_thread, longest)),
                            "top",
                            " --metric lock --by thread,own,holder"};
}
