#include "agent/hotspot/handler/walker.h"

#include <string.h>

#include "agent/arch/trace.h"
#include "agent/hotspot/handler/code_cache.h"
#include "agent/hotspot/handler/compiled.h"
#include "agent/hotspot/handler/frame_exit.h"
#include "agent/hotspot/handler/heap_frames.h"
#include "agent/hotspot/handler/method.h"
#include "agent/hotspot/handler/monitors.h"
#include "agent/hotspot/handler/pc_cache.h"
#include "agent/native/handler/unwind.h"

/* A step's result besides the markers, of which MARKER_NONE is the root. */
#define GO_ON MARKER_COUNT
#define MAX_STEPS_WITHOUT_FRAME 256

static bool is_on_stack(const struct walk *walk, uintptr_t address)
{
    return address >= walk->thread->stack_start && address < walk->thread->stack_end &&
           address % sizeof(uintptr_t) == 0;
}

static void move_to(struct walk *walk, struct machine_frame frame, enum frame_state frame_state)
{
    walk->frame = frame;
    walk->frame_state = frame_state;
    walk->context = NULL;
}

static enum marker leave_fixed_frame(struct walk *walk, uintptr_t frame_bytes)
{
    uintptr_t sp = walk->frame.sp + frame_bytes;
    if (frame_bytes == 0 || !is_on_stack(walk, sp)) {
        return MARKER_BROKEN;
    }
    move_to(walk, load_caller(sp), FRAME_WALKABLE);
    return GO_ON;
}

/* Native code called Java here. The JVM kept the Java frame before that, if there is one. */
static enum marker leave_entry(struct walk *walk, uintptr_t anchor)
{
    if (!is_on_stack(walk, anchor) || anchor < walk->frame.sp) {
        return MARKER_BROKEN;
    }
    struct machine_frame caller = java_anchor_frame(anchor);
    if (caller.sp == 0) {
        return MARKER_NONE;
    }
    move_to(walk, caller, FRAME_WALKABLE);
    return caller.sp > anchor ? GO_ON : MARKER_BROKEN;
}

static enum marker step_call_stub(struct walk *walk)
{
    if (!is_on_stack(walk, walk->frame.fp)) {
        return MARKER_BROKEN;
    }
    /* A JavaCallWrapper starts with its thread, which proves that the walk came the right way. */
    uintptr_t wrapper = load_word(walk->frame.fp, layout.code.call_wrapper_slot);
    if (!is_on_stack(walk, wrapper) || load_word(wrapper, 0) != walk->thread->address) {
        return MARKER_BROKEN;
    }
    return leave_entry(walk, wrapper + (uintptr_t)layout.anchor.in_call_wrapper);
}

static enum marker step_interpreted(struct walk *walk)
{
    const struct arch_frame_slots *slots = &layout.slots;
    uintptr_t fp = walk->frame.fp;
    struct frame frame;
    if (!is_on_stack(walk, fp) || fp < walk->frame.sp ||
        !method_interpreted_frame(&frame, load_word(fp, slots->method),
                                  load_word(fp, slots->bytecode_pointer), 0)) {
        return MARKER_BROKEN;
    }
    if (interpreter_is_entering_monitor(walk->frame.pc)) {
        frame_rewind_to_monitor_enter(&frame);
    }
    struct machine_frame caller = load_caller(fp + slots->frame_end);
    /* Only a compiled caller is found by its sp. For others the slot may be out of date. */
    if (!interpreter_contains(caller.pc) && caller.pc != layout.code.call_stub_return) {
        caller.sp = load_word(fp, slots->sender_sp);
    }
    move_to(walk, caller, FRAME_WALKABLE);
    return frame_list_add(walk->list, frame) ? GO_ON : MARKER_TRUNCATED;
}

/* On aarch64, the barrier at a method's entry sets the anchor for a call that has no PcDesc. */
static bool is_at_entry_barrier(const struct walk *walk)
{
    if (!ARCH_HAS_LINK_REGISTER) {
        return false;
    }
    struct machine_frame anchor =
        java_anchor_frame(walk->thread->address + (uintptr_t)layout.thread.anchor);
    return anchor.sp == walk->frame.sp && anchor.pc == walk->frame.pc &&
           arch_follows_call(anchor.pc);
}

/* For a frame whose place in its method is unknown. */
static enum marker step_whole_method(struct walk *walk, uintptr_t blob)
{
    if (!frame_list_add(walk->list, frame_java(method_id(compiled_method(blob)), BCI_UNKNOWN))) {
        return MARKER_TRUNCATED;
    }
    return leave_fixed_frame(walk, blob_frame_bytes(blob));
}

static enum marker step_compiled(struct walk *walk, uintptr_t blob)
{
    uintptr_t pc = walk->frame.pc;
    if (compiled_is_deopt_handler(blob, pc)) {
        pc = compiled_original_pc(blob, walk->frame.sp);
    }
    uintptr_t described_pc = compiled_place_of_call(blob, pc);
    if (described_pc == 0) {
        return is_at_entry_barrier(walk) ? step_whole_method(walk, blob) : MARKER_BROKEN;
    }
    struct frame_list *list = walk->list;
    int first = list->count;
    if (!compiled_add_frames(list, blob, described_pc)) {
        return MARKER_TRUNCATED;
    }
    pc_cache_put(pc, blob, &list->frames[first], list->count - first);
    return leave_fixed_frame(walk, blob_frame_bytes(blob));
}

static enum marker step_native_wrapper(struct walk *walk, uintptr_t blob)
{
    uintptr_t method = compiled_method(blob);
    /* A virtual thread's stack ends here; the frames below are its carrier's. */
    if (walk->list->count > walk->proven_count && layout.thread.virtual_object != ABSENT &&
        method_has_name(method, "enterSpecial")) {
        return MARKER_NONE;
    }
    return step_whole_method(walk, blob);
}

static enum marker step_settled(struct walk *walk, uintptr_t blob)
{
    switch (blob_kind(blob)) {
    case BLOB_COMPILED:
        return step_compiled(walk, blob);
    case BLOB_NATIVE_WRAPPER:
        return step_native_wrapper(walk, blob);
    case BLOB_UPCALL:
        if (layout.code.upcall_data == ABSENT) {
            walk->proven_count = walk->list->count;
            return MARKER_UNKNOWN_NATIVE;
        }
        return leave_entry(walk, walk->frame.sp + load_int(blob, layout.code.upcall_data) +
                                     layout.anchor.in_upcall_data);
    default:
        /* Every allocation sample starts in one of these stubs, which are never freed. */
        if (strstr(blob_name(blob), "new_") != NULL) {
            pc_cache_put(walk->frame.pc, blob, NULL, 0);
        }
        return leave_fixed_frame(walk, blob_frame_bytes(blob));
    }
}

/* A PcDesc describes the instructions that end at it. */
static uintptr_t place_of(const struct walk *walk, uintptr_t blob)
{
    uintptr_t pc = walk->frame.pc;
    if (walk->frame_state == FRAME_INTERRUPTED) {
        return pc + 1;
    }
    uintptr_t call = compiled_place_of_call(blob, pc);
    return call != 0 ? call : pc;
}

/* `blob` is 0 in the interpreter. */
static enum marker step_unwalkable(struct walk *walk, uintptr_t blob)
{
    struct frame_list *list = walk->list;
    uintptr_t pc = walk->frame.pc;
    enum blob_kind kind = blob != 0 ? blob_kind(blob) : BLOB_STUB;
    bool is_method = kind == BLOB_COMPILED || kind == BLOB_NATIVE_WRAPPER;
    bool is_proven = list->count == walk->proven_count;
    int count_before = list->count;
    if (is_method ? !compiled_add_frames(list, blob, place_of(walk, blob))
                  : blob != 0 && !frame_list_add(list, (struct frame){0, FRAME_STUB, pc})) {
        return MARKER_TRUNCATED;
    }
    if (is_proven && (walk->context != NULL || count_before > 0)) {
        walk->proven_count = list->count;
    }
    struct frame_exit exit;
    if (!frame_exit_find(&exit, walk->thread, &walk->frame, blob, walk->context)) {
        return MARKER_BROKEN;
    }
    if (exit.has_method && interpreter_is_entering_monitor(pc)) {
        frame_rewind_to_monitor_enter(&exit.method);
    }
    if (exit.has_method && !frame_list_add(list, exit.method)) {
        return MARKER_TRUNCATED;
    }
    if (kind == BLOB_COMPILED && exit.is_complete && walk->frame_state == FRAME_INTERRUPTED) {
        pc_cache_put(pc | PC_INTERRUPTED, blob, &list->frames[count_before],
                     list->count - count_before);
    }
    bool left_java_frame = is_method || exit.has_method;
    enum frame_state frame_state = left_java_frame ? FRAME_WALKABLE : FRAME_LEAF_CALL;
    move_to(walk, exit.next, exit.is_jump ? FRAME_INTERRUPTED : frame_state);
    return GO_ON;
}

/* Met only below a stub that native code called. Such frames are passed over. */
static enum marker step_native(struct walk *walk)
{
    uint32_t module = walk->frame_state == FRAME_LEAF_CALL ? unwind_module_at(walk->frame.pc) : 0;
    switch (module != 0 ? unwind_step(&walk->frame, module, false) : UNWIND_FAILED) {
    case UNWIND_CALLER:
        return GO_ON;
    case UNWIND_ROOT:
        return MARKER_NONE;
    default:
        return MARKER_BROKEN;
    }
}

/* The stack below it is being rewritten, but the frames that are still on the heap are whole. */
static enum marker step_thaw_stub(struct walk *walk)
{
    struct frame_list *list = walk->list;
    if (!frame_list_add(list, (struct frame){0, FRAME_STUB, walk->frame.pc})) {
        return MARKER_TRUNCATED;
    }
    walk->proven_count = list->count;
    enum marker result = heap_frames_add(list, walk->thread);
    if (result == MARKER_NONE && list->count == walk->proven_count &&
        !frame_list_add(list, frame_java(chunk_layout.root_method, BCI_UNKNOWN))) {
        return MARKER_TRUNCATED;
    }
    return result;
}

static enum marker step_uncached(struct walk *walk)
{
    uintptr_t pc = walk->frame.pc;
    if (pc == layout.code.call_stub_return && walk->frame_state != FRAME_INTERRUPTED) {
        return step_call_stub(walk);
    }
    if (!code_cache_contains(pc)) {
        return step_native(walk);
    }
    uintptr_t blob = blob_at(pc);
    if (blob == 0) {
        return MARKER_BROKEN;
    }
    if (walk->frame_state != FRAME_WALKABLE && heap_frames_is_thaw_stub(blob)) {
        return step_thaw_stub(walk);
    }
    if (walk->frame_state == FRAME_INTERRUPTED) {
        return step_unwalkable(walk, blob);
    }
    if (layout.thread.virtual_object != ABSENT && blob_kind(blob) == BLOB_STUB &&
        arch_is_return_barrier(pc)) {
        walk->proven_count = walk->list->count;
        return heap_frames_add(walk->list, walk->thread);
    }
    bool is_walkable = walk->frame_state == FRAME_WALKABLE ||
                       (blob_kind(blob) == BLOB_COMPILED &&
                        (compiled_has_pc_desc(blob, pc) || compiled_is_deopt_handler(blob, pc)));
    return is_walkable ? step_settled(walk, blob) : step_unwalkable(walk, blob);
}

/* The frames from `first` on are those of the present pc. A recursive call has the same again. */
static enum marker leave_cached_frames(struct walk *walk, int first, uintptr_t frame_bytes)
{
    struct frame_list *list = walk->list;
    struct frame *frames = list->frames;
    int count = list->count - first;
    int end = list->count;
    uintptr_t pc = walk->frame_state == FRAME_INTERRUPTED ? 0 : walk->frame.pc;
    uintptr_t sp = walk->frame.sp;
    uintptr_t stack_end = walk->thread->stack_end;
    while (pc != 0 && sp + frame_bytes < stack_end && end + count <= list->capacity &&
           load_return_address(sp + frame_bytes) == pc) {
        for (int i = 0; i < count; i++) {
            frames[end++] = frames[first + i];
        }
        sp += frame_bytes;
    }
    list->count = end;
    walk->frame.sp = sp;
    if (walk->hints != NULL && pc != 0) {
        pc_hints_add(walk->hints, pc);
    }
    return leave_fixed_frame(walk, frame_bytes);
}

static enum marker step(struct walk *walk)
{
    if (!is_on_stack(walk, walk->frame.sp)) {
        return MARKER_BROKEN;
    }
    if (interpreter_contains(walk->frame.pc)) {
        return walk->frame_state == FRAME_WALKABLE ? step_interpreted(walk)
                                                   : step_unwalkable(walk, 0);
    }
    uintptr_t key = walk->frame.pc | (walk->frame_state == FRAME_INTERRUPTED ? PC_INTERRUPTED : 0);
    int first = walk->list->count;
    uintptr_t frame_bytes = pc_cache_get(key, walk->list);
    return frame_bytes != 0 ? leave_cached_frames(walk, first, frame_bytes) : step_uncached(walk);
}

bool walk_start_at_anchor(struct walk *walk)
{
    struct machine_frame frame =
        java_anchor_frame(walk->thread->address + (uintptr_t)layout.thread.anchor);
    if (frame.sp != 0) {
        move_to(walk, frame, FRAME_WALKABLE);
    }
    return frame.sp != 0;
}

bool walk_is_at_whole_frame(const struct walk *walk)
{
    uintptr_t pc = walk->frame.pc;
    if (interpreter_is_entering_monitor(pc)) {
        return false; /* it would give the line after the `synchronized` */
    }
    uintptr_t blob = interpreter_contains(pc) ? 0 : blob_at(pc);
    /* Below a runtime stub, it takes the PcDesc after the call for the call's own. */
    if (walk->frame_state != FRAME_INTERRUPTED) {
        return walk->frame_state == FRAME_WALKABLE &&
               (blob == 0 || blob_kind(blob) == BLOB_NATIVE_WRAPPER);
    }
    struct frame_exit exit;
    if (blob == 0) {
        return interpreter_contains(pc) &&
               frame_exit_find(&exit, walk->thread, &walk->frame, 0, walk->context) &&
               exit.is_complete;
    }
    /* A step caches the frame exactly if it is whole. */
    struct frame_list list = *walk->list;
    struct walk trial = *walk;
    trial.list = &list;
    return pc_cache_get(pc | PC_INTERRUPTED, &list) != 0 ||
           (blob_kind(blob) == BLOB_COMPILED && step_unwalkable(&trial, blob) == GO_ON &&
            pc_cache_get(pc | PC_INTERRUPTED, &list) != 0);
}

enum marker walk_to_root(struct walk *walk)
{
    int first = walk->list->count;
    walk->proven_count = first;
    if (java_thread_is_deoptimizing(walk->thread)) {
        return MARKER_DEOPTIMIZING;
    }
    enum marker result = GO_ON;
    for (int left = 2 * walk->list->capacity + MAX_STEPS_WITHOUT_FRAME; result == GO_ON; left--) {
        result = left > 0 ? step(walk) : MARKER_BROKEN;
    }
    if (result != MARKER_NONE && result != MARKER_TRUNCATED) {
        walk->list->count = walk->proven_count;
    }
    monitors_mark_initialization_wait(walk->list, first, walk->thread);
    return result;
}
