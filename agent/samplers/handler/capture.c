#include "agent/samplers/handler/capture.h"

#include "agent/arch/arch.h"
#include "agent/core/handler/clock.h"
#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/asgct.h"
#include "agent/hotspot/handler/code_cache.h"
#include "agent/hotspot/handler/walker.h"
#include "agent/samplers/handler/native_walk.h"
#include "agent/samplers/handler/walk_stack.h"

#define LIST_STRIDE (CAPTURE_MAX_DEPTH + 1)
/* A sample that seems to take longer was preempted, and did not use the CPU for that long. */
#define MAX_SAMPLE_NS (200 * NS_PER_MICROSECOND)

struct capture {
    struct walk walk;
    struct thread_slot *slot;
    const void *context;
    enum marker result;
};

struct capture_counters capture_counters;

static struct frame *list_storage;
static struct core_pool lists;
static int depth_limit;
static enum walker_choice walker;
static bool keeps_native_frames;

void capture_configure(struct frame *storage, const struct options *options, bool has_unwinder)
{
    list_storage = storage;
    depth_limit = options->depth;
    walker = options->walker;
    keeps_native_frames = options->native_frames && has_unwinder;
    core_sum_take(&capture_counters.spent_ns);
    atomic_store(&capture_counters.walkers_agreed, 0);
    atomic_store(&capture_counters.walkers_differed, 0);
}

bool capture_begin(struct frame_list *list)
{
    int number = core_pool_take(&lists);
    if (number >= 0) {
        *list = (struct frame_list){list_storage + (size_t)number * LIST_STRIDE, 0, depth_limit};
    }
    return number >= 0;
}

void capture_end(struct frame_list *list, int64_t start_ns)
{
    core_pool_give_back(&lists, (int)((list->frames - list_storage) / LIST_STRIDE));
    if (start_ns != 0) {
        int64_t spent = clock_now() - start_ns;
        core_sum_add(&capture_counters.spent_ns,
                     (uint64_t)(spent < MAX_SAMPLE_NS ? spent : MAX_SAMPLE_NS));
    }
}

static enum marker run_guarded(struct capture *capture, void (*work)(void *))
{
    struct walk *walk = &capture->walk;
    walk->proven_count = walk->list->count;
    if (fault_guard(work, capture)) {
        return capture->result;
    }
    walk->list->count = walk->proven_count;
    return MARKER_FAULT;
}

static void walk_native(void *argument)
{
    struct capture *capture = argument;
    capture->result = native_walk(&capture->walk, keeps_native_frames);
}

static void walk_own(void *argument)
{
    struct capture *capture = argument;
    capture->result = walk_to_root(&capture->walk);
}

static void walk_asgct(void *argument)
{
    struct capture *capture = argument;
    capture->result =
        asgct_add_frames(capture->walk.list, capture->walk.thread->env, capture->context);
}

/*
 * AsyncGetCallTrace also fails silently. It skips callers from a frame that is not whole, skips a
 * virtual thread's frames on the heap, and stops early at a frame that it does not like.
 */
static void walk_asgct_if_sound(void *argument)
{
    struct capture *capture = argument;
    const struct java_thread *thread = capture->walk.thread;
    bool is_at_anchor = capture->walk.frame_state == FRAME_WALKABLE;
    bool has_anchor = java_thread_last_sp(thread) != 0;
    bool is_in_java = java_thread_state(thread) == JAVA_STATE_JAVA;
    capture->result = MARKER_BROKEN;
    if (is_at_anchor != has_anchor || is_at_anchor == is_in_java ||
        java_thread_is_carrier(thread) || !walk_is_at_whole_frame(&capture->walk)) {
        return;
    }
    struct frame_list *list = capture->walk.list;
    int first = list->count;
    walk_asgct(capture);
    if (capture->result == MARKER_NONE &&
        (list->count == first || list->frames[list->count - 1].id != capture->slot->root_method)) {
        capture->result = MARKER_BROKEN;
    }
}

/* The leaf's line is left out: the walkers read it from different places in the interpreter. */
static void compare_walkers(struct capture *capture, const struct frame *frames, int count)
{
    struct frame_list own;
    if (!capture_begin(&own)) {
        return;
    }
    struct capture second = *capture;
    second.walk.list = &own;
    if (run_guarded(&second, walk_own) == MARKER_NONE) {
        bool agree = own.count == count;
        for (int i = 0; agree && i < count; i++) {
            agree = own.frames[i].id == frames[i].id &&
                    (i == 0 || own.frames[i].detail == frames[i].detail);
        }
        atomic_fetch_add(
            agree ? &capture_counters.walkers_agreed : &capture_counters.walkers_differed, 1);
    }
    capture_end(&own, 0);
}

static enum marker walk_java(struct capture *capture)
{
    struct frame_list *list = capture->walk.list;
    int first = list->count;
    if (walker != WALKER_VM) {
        enum marker result = run_guarded(capture, walk_asgct_if_sound);
        if (result == MARKER_NONE && walker == WALKER_COMPARE) {
            compare_walkers(capture, &list->frames[first], list->count - first);
        }
        if (result == MARKER_NONE || result == MARKER_TRUNCATED) {
            return result;
        }
        list->count = first;
    }
    enum marker result = run_guarded(capture, walk_own);
    if (result == MARKER_NONE && list->count > first) {
        capture->slot->root_method = list->frames[list->count - 1].id;
    }
    return result;
}

static enum marker walk_interrupted(struct capture *capture)
{
    struct walk *walk = &capture->walk;
    const struct java_thread *thread = walk->thread;
    bool is_in_native_code = thread->env == NULL || !code_cache_contains(walk->frame.pc);
    enum marker native = is_in_native_code ? run_guarded(capture, walk_native) : MARKER_NONE;
    if (thread->env == NULL || native == MARKER_TRUNCATED) {
        return native;
    }
    if (!layout.knows_frames) {
        return run_guarded(capture, walk_asgct);
    }
    if (is_in_native_code && walk_start_at_anchor(walk)) {
        /* The Java frames do not depend on the native ones, so a gap between them is marked. */
        if (native != MARKER_NONE && keeps_native_frames) {
            frame_list_add(walk->list, frame_marker(native));
        }
    } else if (!code_cache_contains(walk->frame.pc)) {
        return native;
    }
    return walk_java(capture);
}

/*
 * A runtime such as Go's takes every fault for its own while its code runs, even one in our walk.
 * Such runtimes give their threads alternate signal stacks, which spares other threads the check.
 */
static bool can_survive_fault(const void *context, uintptr_t pc)
{
    return !has_alternate_stack(context) || code_cache_contains(pc) || fault_handlers_are_first();
}

void capture_interrupted(struct frame_list *list, struct thread_slot *slot, const void *context)
{
    struct machine_frame frame = arch_interrupted_frame(context);
    if (!can_survive_fault(context, frame.pc)) {
        frame_list_end(list, MARKER_UNKNOWN_NATIVE);
        return;
    }
    struct java_thread thread = slot->java;
    /* As goroutines and native coroutines are. */
    bool is_on_other_stack =
        thread.address != 0 && (frame.sp < thread.stack_start || frame.sp >= thread.stack_end);
    if (is_on_other_stack) {
        thread.env = NULL;
    }
    struct capture capture = {
        .walk = {&thread, list, frame, FRAME_INTERRUPTED, context, 0, NULL},
        .slot = slot,
        .context = context,
    };
    enum marker result = walk_interrupted(&capture);
    if (is_on_other_stack && layout.knows_frames && java_thread_last_sp(&thread) != 0) {
        if (result != MARKER_NONE && keeps_native_frames) {
            frame_list_add(list, frame_marker(result));
        }
        capture_outside_java(list, &slot->java);
    } else {
        frame_list_end(list, result);
    }
}

static void walk_from_anchor(void *argument)
{
    struct capture *capture = argument;
    bool has_frames = walk_start_at_anchor(&capture->walk);
    capture->result = has_frames ? walk_to_root(&capture->walk) : MARKER_NONE;
}

void capture_outside_java(struct frame_list *list, const struct java_thread *thread)
{
    struct capture capture = {.walk = {.thread = thread, .list = list}};
    frame_list_end(list, run_guarded(&capture, walk_from_anchor));
}

void capture_own(struct frame_list *list, struct thread_slot *slot)
{
    struct capture capture = {.walk = {.thread = &slot->java, .list = list, .hints = &slot->hints}};
    frame_list_end(list, run_guarded(&capture, walk_from_anchor));
}
