#include "agent/samplers/handler/native_walk.h"

#include "agent/arch/trace.h"
#include "agent/hotspot/handler/code_cache.h"
#include "agent/native/handler/unwind.h"

#define LEAF_CODE_BYTES 1024
#define LEAF_FRAME_BYTES 512

static struct alarm *new_library_alarm;

void native_walk_report_to(struct alarm *alarm)
{
    new_library_alarm = alarm;
}

/* Hand-written leaf routines, as the JVM has for copying and spinning, have no unwind rules. */
static enum unwind_result leave_leaf_routine(struct walk *walk)
{
    struct machine_frame *frame = &walk->frame;
    struct trace_bounds bounds = {
        .code_start = frame->pc - LEAF_CODE_BYTES,
        .code_end = frame->pc + LEAF_CODE_BYTES,
        .stack_start = frame->sp - LEAF_FRAME_BYTES,
        .stack_end = frame->sp + LEAF_FRAME_BYTES,
    };
    struct trace trace;
    trace_start(&trace, &bounds, frame, walk->context);
    enum trace_stop stop = TRACE_LEAVE;
    while (stop == TRACE_LEAVE) {
        stop = trace_next(&trace);
    }
    struct machine_frame caller = trace_frameless_caller(&trace);
    bool is_code = code_cache_contains(caller.pc) || unwind_module_at(caller.pc) != 0;
    if (stop != TRACE_RETURN || trace_frame(&trace).sp < frame->sp || !is_code ||
        !arch_follows_call(caller.pc)) {
        return UNWIND_FAILED;
    }
    *frame = caller;
    return UNWIND_CALLER;
}

enum marker native_walk(struct walk *walk, bool keeps_frames)
{
    bool is_java_thread = walk->thread->env != NULL;
    enum unwind_result step = UNWIND_INTERRUPTED_CALLER;
    while (step != UNWIND_ROOT && !(is_java_thread && code_cache_contains(walk->frame.pc))) {
        /* A return address may already belong to the next line or function. */
        bool is_interrupted = step == UNWIND_INTERRUPTED_CALLER;
        uintptr_t pc = walk->frame.pc - (is_interrupted ? 0 : 1);
        uint32_t module = unwind_module_at(pc);
        if (module == 0 && !code_cache_contains(pc)) {
            alarm_nudge(new_library_alarm);
            return MARKER_UNKNOWN_NATIVE;
        }
        struct frame frame = {(int32_t)module, module != 0 ? FRAME_NATIVE : FRAME_STUB, pc};
        if (keeps_frames && !frame_list_add(walk->list, frame)) {
            return MARKER_TRUNCATED;
        }
        walk->proven_count = walk->list->count;
        step = module != 0 ? unwind_step(&walk->frame, module, is_interrupted) : UNWIND_FAILED;
        if (step == UNWIND_FAILED && is_interrupted) {
            step = leave_leaf_routine(walk);
        }
        if (step == UNWIND_FAILED) {
            return MARKER_UNKNOWN_NATIVE;
        }
        walk->frame_state = step == UNWIND_CALLER ? FRAME_LEAF_CALL : FRAME_INTERRUPTED;
        walk->context = NULL;
    }
    return MARKER_NONE;
}
