#include "analyzer/engine/select/cause.h"

#include "analyzer/engine/select/cursor.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/processor_shares.h"
#include "analyzer/engine/select/span_set.h"
#include "profile/format.h"
#include "profile/lock_classes.h"
#include "profile/virtual_threads.h"

#include <string.h>

/* How far from the leaf the lock's own method can be, above the park and any native frames. */
enum {
    MAX_FRAMES_IN_LOCK = 16
};

/* Shares are kept as floats, whose rounding must not show up as a cause. */
#define MIN_UNKNOWN_SHARE 1e-4

struct causes {
    const struct model *model;
    const uint8_t *of_event; /* an enum cause; CAUSE_CPU for every running thread */
    const struct processor_share *shares;
    struct span_set pauses;
    struct span_set stops; /* pauses and safepoints */
    bool has_replicas;
};

const struct cause_description CAUSES[CAUSE_COUNT] = {
    [CAUSE_CPU] = {"cpu", "of CPU"},
    [CAUSE_RUNNABLE] = {"runnable", "waiting for a CPU"},
    [CAUSE_GC] = {"gc", "in GC pauses"},
    [CAUSE_SAFEPOINT] = {"safepoint", "in other safepoints"},
    [CAUSE_LOCK] = {"lock", "for a lock"},
    [CAUSE_IO] = {"io", "for I/O"},
    [CAUSE_SLEEP] = {"sleep", "asleep"},
    [CAUSE_WAIT] = {"wait", "waiting"},
    [CAUSE_UNKNOWN] = {"unknown", "of unknown cause"},
};

/* What a frame says about a park below it. */
enum park_sign {
    SIGN_NOT_LOOKED_AT,
    SIGN_NONE,
    SIGN_CONDITION,
    SIGN_LOCK
};

static enum park_sign park_sign_of(const char *method)
{
    if (strstr(method, "$ConditionObject.")) {
        return SIGN_CONDITION;
    }
    return lock_class_of(method, name_class_length(method)) ? SIGN_LOCK : SIGN_NONE;
}

/* `signs` has an enum park_sign for each frame. */
static bool is_parked_on_lock(const struct model *model, struct stack stack, uint8_t *signs)
{
    for (size_t i = 0; i < stack.depth && i < MAX_FRAMES_IN_LOCK; i++) {
        uint8_t *sign = &signs[stack.frames[i]];
        if (*sign == SIGN_NOT_LOOKED_AT) {
            *sign = park_sign_of(model_jvm_name(model, stack.frames[i]));
        }
        if (*sign != SIGN_NONE) {
            return *sign == SIGN_LOCK;
        }
    }
    return false;
}

/* To other profilers a thread "sleeps" whenever it does not run, so its stack has to say why. */
static enum cause cause_of_foreign_sleep(const struct model *model, struct stack stack,
                                         uint8_t *park_signs)
{
    static const struct {
        const char *part_of_name;
        enum cause cause;
    } SIGNS[] = {
        {"ObjectMonitor::enter", CAUSE_LOCK},
        {"java.lang.Thread.sleep", CAUSE_SLEEP},
        {"java.lang.Object.wait", CAUSE_WAIT},
        {"java.lang.ref.Reference.wait", CAUSE_WAIT},
        {"Unsafe.park", CAUSE_WAIT},
        {"sun.nio.", CAUSE_IO},
        {"java.net.", CAUSE_IO},
        {"java.io.", CAUSE_IO},
    };
    for (size_t i = 0; i < stack.depth; i++) {
        const char *method = model_jvm_name(model, stack.frames[i]);
        for (size_t sign = 0; sign < COUNT_OF(SIGNS); sign++) {
            if (strstr(method, SIGNS[sign].part_of_name)) {
                bool is_lock =
                    strstr(method, "park") && is_parked_on_lock(model, stack, park_signs);
                return is_lock ? CAUSE_LOCK : SIGNS[sign].cause;
            }
        }
        if (model_function_of(model, stack.frames[i])->kind == FUNCTION_JAVA) {
            break;
        }
    }
    return CAUSE_UNKNOWN;
}

/* What a stack says, for each of the two states that leave the cause open: the cause plus one. */
struct stack_causes {
    uint8_t when_parked;
    uint8_t when_sleeping;
};

static enum cause cause_of_event(const struct model *model, size_t event, bool is_ours,
                                 struct stack_causes *by_stack, uint8_t *park_signs)
{
    static const enum cause CAUSE_OF_STATE[STATE_COUNT] = {
        [STATE_UNKNOWN] = CAUSE_UNKNOWN, [STATE_RUNNING] = CAUSE_CPU,
        [STATE_BLOCKED] = CAUSE_LOCK,    [STATE_WAITING] = CAUSE_WAIT,
        [STATE_SLEEPING] = CAUSE_SLEEP,  [STATE_IO] = CAUSE_IO,
    };
    const struct events *wall = &model->events[EVENT_WALL];
    enum thread_state state = context_state(model_context_at(model, wall->context[event]));
    struct stack stack = model_stack_at(model, wall->stack[event]);
    struct stack_causes *known = &by_stack[wall->stack[event]];
    if (state == STATE_PARKED) {
        if (!known->when_parked) {
            known->when_parked =
                1 + (is_parked_on_lock(model, stack, park_signs) ? CAUSE_LOCK : CAUSE_WAIT);
        }
        return known->when_parked - 1;
    }
    if (state == STATE_SLEEPING && !is_ours) {
        if (!known->when_sleeping) {
            known->when_sleeping = 1 + cause_of_foreign_sleep(model, stack, park_signs);
        }
        return known->when_sleeping - 1;
    }
    return CAUSE_OF_STATE[state];
}

static void find_stops(struct causes *causes, struct arena *arena)
{
    const struct model *model = causes->model;
    size_t pause_count = model->pauses.count;
    size_t stop_count = pause_count + model->records[RECORD_SAFEPOINT].count;
    struct span *pauses = ARENA_NEW(arena, struct span, pause_count);
    struct span *stops = ARENA_NEW(arena, struct span, stop_count);
    if (!pauses || !stops) {
        return;
    }
    for (size_t i = 0; i < pause_count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        stops[i] = pauses[i] = (struct span){pause->start_ns, pause->start_ns + pause->length_ns};
    }
    for (size_t i = pause_count; i < stop_count; i++) {
        const struct record *record = &model->records[RECORD_SAFEPOINT].items[i - pause_count];
        /* Threads run again from the moment that the JVM starts to wake them. */
        int64_t leave_ns = record->numbers[SAFEPOINT_TIME_TO_LEAVE];
        leave_ns = leave_ns > 0 && leave_ns <= record->length_ns ? leave_ns : 0;
        stops[i] = (struct span){record->start_ns, record->start_ns + record->length_ns - leave_ns};
    }
    causes->pauses = span_set_of(pauses, pause_count, arena);
    causes->stops = span_set_of(stops, stop_count, arena);
}

/* The time in which safepoints were waiting for this very thread, which so was not stopped. */
static int64_t time_being_late(const struct model *model, uint32_t thread, struct span span)
{
    const struct record *records = model->records[RECORD_SAFEPOINT].items;
    size_t count = model->records[RECORD_SAFEPOINT].count;
    size_t first = 0;
    for (size_t high = count; first < high;) {
        size_t middle = first + (high - first) / 2;
        if (records[middle].start_ns + records[middle].length_ns <= span.start_ns) {
            first = middle + 1;
        } else {
            high = middle;
        }
    }
    int64_t sum = 0;
    for (size_t i = first; thread != 0 && i < count && records[i].start_ns < span.end_ns; i++) {
        int64_t reach_ns = records[i].numbers[SAFEPOINT_TIME_TO_REACH];
        if (model_context_at(model, records[i].context)->thread == thread &&
            reach_ns <= records[i].length_ns) {
            struct span late = {records[i].start_ns, records[i].start_ns + reach_ns};
            int64_t late_ns = span_overlap(late, span);
            sum = sum < INT64_MAX - late_ns ? sum + late_ns : sum;
        }
    }
    return sum;
}

struct stopped_time {
    int64_t gc_ns;
    int64_t safepoint_ns;
};

static struct stopped_time time_stopped(const struct causes *causes, size_t event, struct span span)
{
    const struct model *model = causes->model;
    int64_t gc_ns = span_set_overlap(&causes->pauses, span);
    int64_t other_ns = span_set_overlap(&causes->stops, span) - gc_ns;
    if (other_ns > 0) {
        uint32_t context = model->events[EVENT_WALL].context[event];
        other_ns -= time_being_late(model, model_context_at(model, context)->thread, span);
    }
    return (struct stopped_time){gc_ns, other_ns > 0 ? other_ns : 0};
}

static struct span span_of_event(const struct model *model, size_t event)
{
    return wall_event_span(&model->events[EVENT_WALL], event);
}

static const struct causes *find_causes(const struct model *model, struct arena *arena)
{
    const struct events *wall = &model->events[EVENT_WALL];
    struct arena scratch = {0};
    struct causes *causes = ARENA_NEW(arena, struct causes, 1);
    uint8_t *of_event = ARENA_NEW(arena, uint8_t, wall->length);
    int64_t *free_ns = ARENA_NEW(&scratch, int64_t, wall->length);
    struct stack_causes *by_stack =
        ARENA_NEW(&scratch, struct stack_causes, model->stacks.keys.count);
    uint8_t *park_signs = ARENA_NEW(&scratch, uint8_t, model->frames.keys.count);
    arena->failed |= scratch.failed;
    if (!arena->failed) {
        *causes = (struct causes){.model = model,
                                  .of_event = of_event,
                                  .has_replicas = model_has_replicas(model, model->extent)};
        if (!causes->has_replicas && !model->is_untimed) {
            find_stops(causes, arena);
        }
        uint32_t unmounted = model_find_string(model, UNMOUNTED_THREADS_NAME);
        bool is_ours = model_fact(model, FACT_AGENT_VERSION) != NULL;
        for (size_t i = 0; i < wall->length; i++) {
            of_event[i] = cause_of_event(model, i, is_ours, by_stack, park_signs);
            const struct context *context = model_context_at(model, wall->context[i]);
            if (of_event[i] == CAUSE_CPU && model_label(model, context, KEY_THREAD) == unmounted) {
                of_event[i] = CAUSE_RUNNABLE; /* it waits for a carrier */
            } else if (of_event[i] == CAUSE_CPU) {
                struct stopped_time stopped = time_stopped(causes, i, span_of_event(model, i));
                double weight = wall->merged ? wall_event_weight(wall, i) : 1;
                free_ns[i] = wall->value[i] -
                             (int64_t)(weight * (double)(stopped.gc_ns + stopped.safepoint_ns));
            }
        }
        causes->shares = processor_shares_of(model, free_ns, arena);
    }
    arena_release(&scratch);
    return arena->failed ? NULL : causes;
}

const struct causes *causes_of(const struct model *model, struct arena *arena)
{
    struct model_memo *memo = model->memo;
    if (!memo->causes) {
        memo->causes = find_causes(memo->model, &memo->arena);
    }
    if (!memo->causes) {
        arena_release(&memo->arena);
        arena->failed = true;
    }
    return arena->failed ? NULL : memo->causes;
}

static void share_out(const struct causes *causes, size_t event, struct span bounds,
                      double shares[CAUSE_COUNT])
{
    struct span span = span_intersection(span_of_event(causes->model, event), bounds);
    if (causes->of_event[event] != CAUSE_CPU || span.end_ns <= span.start_ns) {
        shares[causes->of_event[event]] = 1;
        return;
    }
    struct stopped_time stopped = time_stopped(causes, event, span);
    int64_t length_ns = span.end_ns - span.start_ns;
    double rest = (double)(length_ns - stopped.gc_ns - stopped.safepoint_ns) / (double)length_ns;
    struct processor_share share = causes->shares[event];
    double unknown = 1.0 - share.cpu - share.runnable;
    unknown = unknown < MIN_UNKNOWN_SHARE ? 0 : unknown;
    shares[CAUSE_GC] = (double)stopped.gc_ns / (double)length_ns;
    shares[CAUSE_SAFEPOINT] = (double)stopped.safepoint_ns / (double)length_ns;
    shares[CAUSE_CPU] = rest * share.cpu;
    shares[CAUSE_RUNNABLE] = share.runnable > 0 ? rest * (1.0 - share.cpu - unknown) : 0;
    shares[CAUSE_UNKNOWN] = rest * unknown;
}

struct cause_part causes_part(const struct causes *causes, size_t event, struct span bounds,
                              unsigned wanted, bool is_split)
{
    double shares[CAUSE_COUNT] = {0};
    share_out(causes, event, bounds, shares);
    struct cause_part part = {.is_last = true};
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (!(wanted & 1U << cause) || shares[cause] <= 0) {
            part.share_before += part.share > 0 ? 0 : shares[cause];
        } else if (is_split && part.share > 0) {
            part.is_last = false;
        } else {
            part.cause = cause;
            part.share += shares[cause];
        }
    }
    return part;
}

const char *causes_caveat(const struct causes *causes)
{
    const struct model *model = causes->model;
    bool has_statistics = model->records[RECORD_SCHEDULE].count > 0;
    if (!has_statistics && model->events[EVENT_CPU].length == 0) {
        return "The input has neither the kernel's scheduler statistics nor CPU samples, so it "
               "does not show whether a running thread had a CPU. That time is 'unknown'.";
    }
    if (causes->has_replicas) {
        return "A pause does not say which of several JVMs it stopped, so there is no 'gc' and no "
               "'safepoint' here. Select one JVM to see them.";
    }
    if (!has_statistics) {
        return "The input lacks the kernel's scheduler statistics, so 'runnable' is an estimate: "
               "the running time that its CPU samples, GC pauses and safepoints do not explain.";
    }
    return NULL;
}
