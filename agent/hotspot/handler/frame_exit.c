#include "agent/hotspot/handler/frame_exit.h"

#include "agent/arch/trace.h"
#include "agent/hotspot/handler/code_cache.h"
#include "agent/hotspot/handler/compiled.h"
#include "agent/hotspot/handler/method.h"
#include "agent/native/handler/unwind.h"

struct search {
    struct trace trace;
    struct frame_exit *exit;
    const struct machine_frame *start;
    const void *context;
    uintptr_t anchor; /* the thread's JavaFrameAnchor */
    uintptr_t blob;
    enum blob_kind kind;
};

static bool is_return_address(uintptr_t pc)
{
    if (interpreter_contains(pc) || pc == layout.code.call_stub_return) {
        return true;
    }
    uintptr_t blob = code_cache_contains(pc) ? blob_at(pc) : 0;
    if (blob == 0) {
        return false;
    }
    if (arch_follows_call(pc)) {
        return true;
    }
    if (blob_kind(blob) != BLOB_COMPILED) {
        return arch_is_return_barrier(pc);
    }
    return compiled_is_deopt_handler(blob, pc) || compiled_place_of_call(blob, pc) != 0;
}

static bool accept(struct search *search, uintptr_t pc, uintptr_t sp, uintptr_t fp)
{
    search->exit->next = (struct machine_frame){arch_strip_signature(pc), sp, fp, 0};
    return is_return_address(search->exit->next.pc);
}

/* What the thread's anchor will hold at this stop. */
static uintptr_t anchor_field(const struct search *search, int offset)
{
    return trace_load(&search->trace, search->anchor + (uintptr_t)offset);
}

/* The frame is whole at this stop, starts at `sp`, and has the blob's size. */
static bool leave_frame_at(struct search *search, uintptr_t sp, uintptr_t blob)
{
    const struct trace *trace = &search->trace;
    uintptr_t caller_sp = sp + blob_frame_bytes(blob);
    search->exit->is_complete =
        sp == search->start->sp && !trace_has_stored(trace, caller_sp + layout.slots.saved_fp);
    return accept(search, trace_load(trace, caller_sp + layout.slots.return_address), caller_sp,
                  trace_load(trace, caller_sp + layout.slots.saved_fp));
}

static bool leave_fixed_frame(struct search *search)
{
    return leave_frame_at(search, trace_frame(&search->trace).sp, search->blob);
}

/* There is no frame at this stop: the return address is where the call left it. */
static bool leave_frameless(struct search *search)
{
    struct machine_frame caller = trace_frameless_caller(&search->trace);
    search->exit->is_complete = false;
    return accept(search, caller.pc, caller.sp, caller.fp);
}

static bool leave_interpreted_frame(struct search *search)
{
    const struct trace *trace = &search->trace;
    const struct arch_frame_slots *slots = &layout.slots;
    uintptr_t fp = trace_frame(trace).fp;
    uintptr_t end = fp + slots->frame_end;
    uintptr_t live_pointer = search->context != NULL ? arch_bytecode_pointer(search->context) : 0;
    search->exit->is_complete = fp == search->start->fp &&
                                fp + slots->bytecode_pointer > search->start->sp &&
                                !trace_has_stored(trace, fp + slots->sender_sp);
    search->exit->has_method =
        fp >= trace_frame(trace).sp &&
        accept(search, trace_load(trace, end + slots->return_address),
               trace_load(trace, fp + slots->sender_sp),
               trace_load(trace, end + slots->saved_fp)) &&
        method_interpreted_frame(&search->exit->method, trace_load(trace, fp + slots->method),
                                 trace_load(trace, fp + slots->bytecode_pointer), live_pointer);
    return search->exit->has_method;
}

/* An adapter has grown the caller's frame for the interpreter, and passes the true sp aside. */
static bool leave_adapter(struct search *search)
{
    if (!leave_frameless(search)) {
        return false;
    }
    uintptr_t sender_sp = trace_sender_sp(&search->trace, layout.jdk_version);
    const uintptr_t largest_arguments = 256 * sizeof(uintptr_t) + 16;
    if (sender_sp - search->exit->next.sp <= largest_arguments) {
        search->exit->next.sp = sender_sp;
    }
    return true;
}

/* A jump through a register returns, enters a method, or enters an exception handler. */
static bool leave_by_register(struct search *search)
{
    const struct trace *trace = &search->trace;
    struct machine_frame at = trace_frame(trace);
    uintptr_t popped_slot = at.sp + layout.slots.return_address;
    search->exit->is_complete = false;
    if (search->kind == BLOB_ADAPTER) {
        return leave_adapter(search);
    }
    /* An interpreted caller is found by its fp, so an sp from an unknown register does no harm. */
    if (at.sp == 0 && interpreter_contains(trace->target)) {
        at.sp = search->start->sp;
    }
    if (trace->path.last_popped_slot == popped_slot &&
        accept(search, trace_load(trace, popped_slot), at.sp, at.fp)) {
        return true;
    }
    /* The interpreter returns this way, and pops an exception after the return address. */
    if (search->blob == 0 &&
        (accept(search, trace->target, at.sp, at.fp) ||
         (trace->path.last_popped_slot == popped_slot &&
          accept(search, trace_load(trace, popped_slot - sizeof(uintptr_t)), at.sp, at.fp)))) {
        return true;
    }
    search->exit->is_jump = code_cache_contains(trace->target);
    search->exit->next = (struct machine_frame){trace->target, at.sp, at.fp, at.link};
    return search->exit->is_jump || leave_frameless(search);
}

/* The JVM walks a stub's frame at its call into the runtime, and has a map of it for that. */
static bool leave_at_runtime_call(struct search *search)
{
    uintptr_t blob = blob_at(trace_frame(&search->trace).pc);
    /* With a link register, a stub may push its return address below the frame for the JVM. */
    uintptr_t sp = ARCH_HAS_LINK_REGISTER ? anchor_field(search, layout.anchor.sp)
                                          : trace_frame(&search->trace).sp;
    return !code_cache_contains(search->trace.target) && blob != 0 &&
           blob_kind(blob) == BLOB_STUB && blob_frame_bytes(blob) > 0 &&
           load_word(blob, layout.code.oop_maps) != 0 && leave_frame_at(search, sp, blob);
}

static bool stop_in_method(struct search *search, enum trace_stop stop)
{
    switch (stop) {
    case TRACE_CALL:
        return compiled_has_pc_desc(search->blob, trace_frame(&search->trace).pc) &&
               leave_fixed_frame(search);
    case TRACE_TABLE_JUMP: /* a switch */
        return leave_fixed_frame(search);
    case TRACE_LEAVE:
        return false;
    default:
        return leave_frameless(search);
    }
}

/*
 * The interpreter's frame is whole when it calls the runtime. Without a link register, such a call
 * starts with a call to itself. With one, the sign is that it has put its frame into the anchor.
 */
static bool interpreter_calls_runtime(const struct search *search)
{
    if (!ARCH_HAS_LINK_REGISTER) {
        return interpreter_contains(search->trace.target);
    }
    struct machine_frame at = trace_frame(&search->trace);
    return interpreter_contains(at.pc) && anchor_field(search, layout.anchor.sp) != 0 &&
           anchor_field(search, layout.anchor.fp) == at.fp;
}

static bool stop_in_interpreter(struct search *search, enum trace_stop stop)
{
    switch (stop) {
    case TRACE_CALL:
        return interpreter_calls_runtime(search) ? leave_interpreted_frame(search)
                                                 : leave_at_runtime_call(search);
    case TRACE_LEAVE:
    case TRACE_TABLE_JUMP: /* to the next bytecode */
        return leave_interpreted_frame(search);
    case TRACE_MEMORY_JUMP: /* an invocation, whose return address may not be loaded yet */
        return leave_frameless(search) || leave_interpreted_frame(search);
    case TRACE_REGISTER_JUMP:
        return leave_by_register(search);
    default:
        return leave_frameless(search);
    }
}

static bool stop_in_stub(struct search *search, enum trace_stop stop)
{
    switch (stop) {
    case TRACE_CALL:
        return leave_at_runtime_call(search);
    case TRACE_RETURN: /* native code calls stubs too */
        return leave_frameless(search) || unwind_module_at(search->exit->next.pc) != 0;
    case TRACE_REGISTER_JUMP:
        return leave_by_register(search);
    case TRACE_FAR_JUMP:
    case TRACE_MEMORY_JUMP:
        return search->kind == BLOB_ADAPTER ? leave_adapter(search) : leave_frameless(search);
    default:
        return false;
    }
}

/* After a method's code come the stubs that it calls, and handlers that run in its frame. */
static bool leave_method_stubs(struct search *search)
{
    if (blob_at(trace_frameless_caller(&search->trace).pc) == search->blob &&
        leave_frameless(search)) {
        struct machine_frame caller =
            load_caller(search->exit->next.sp + blob_frame_bytes(search->blob));
        return accept(search, caller.pc, caller.sp, caller.fp);
    }
    bool found = leave_fixed_frame(search);
    search->exit->is_complete = false;
    return found;
}

bool frame_exit_find(struct frame_exit *exit, const struct java_thread *thread,
                     const struct machine_frame *frame, uintptr_t blob, const void *context)
{
    struct search search; /* not cleared, as its trace is large */
    search.exit = exit;
    search.start = frame;
    search.context = context;
    search.anchor = thread->address + (uintptr_t)layout.thread.anchor;
    search.blob = blob;
    search.kind = blob != 0 ? blob_kind(blob) : BLOB_STUB;
    *exit = (struct frame_exit){0};

    /* A method's jump to other code ends its frame. Stubs jump into each other freely. */
    bool is_method = search.kind == BLOB_COMPILED || search.kind == BLOB_NATIVE_WRAPPER;
    bool is_bounded = is_method || search.kind == BLOB_RELAY;
    struct trace_bounds bounds = {
        .code_start = is_bounded ? blob : layout.code.start,
        .code_end = is_bounded ? blob_end(blob) : layout.code.end,
        .stack_start = thread->stack_start,
        .stack_end = thread->stack_end,
        .thread = thread->address,
    };
    trace_start(&search.trace, &bounds, frame, context);
    if (search.kind == BLOB_COMPILED && compiled_is_in_stubs(blob, frame->pc)) {
        return leave_method_stubs(&search);
    }
    for (enum trace_stop stop; (stop = trace_next(&search.trace)) != TRACE_EXHAUSTED;) {
        if (is_method   ? stop_in_method(&search, stop)
            : blob == 0 ? stop_in_interpreter(&search, stop)
                        : stop_in_stub(&search, stop)) {
            return true;
        }
    }
    return false;
}
