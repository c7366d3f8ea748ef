/*
 * Where HotSpot keeps things. An int is a field's offset, or ABSENT; a uintptr_t is an address.
 * hotspot/layout.c fills it in once, from the tables that libjvm exports.
 */
#ifndef AGENT_HOTSPOT_HANDLER_LAYOUT_H
#define AGENT_HOTSPOT_HANDLER_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/arch/java_frames.h"
#include "agent/arch/machine_frame.h"
#include "agent/arch/processor.h"
#include "agent/hotspot/handler/fields.h"

#define MAX_CODE_HEAPS 4

/* A field that holds an address in some JDKs, and an offset from its object in others. */
struct place {
    int offset;
    bool is_relative;
};

struct layout {
    int jdk_version;
    bool knows_threads, knows_tlab, knows_classes, knows_methods, knows_frames;

    struct {
        int env, state, anchor, os_thread, os_thread_id, stack_base, stack_size;
        int pending_monitor, waiting_monitor, deoptimization, platform_object, virtual_object;
        int in_native, in_java, blocked; /* values of `state` */
    } thread;
    struct {
        int in_thread, start, top, end, retired_bytes;
    } tlab;
    struct {
        int sp, fp, pc, in_call_wrapper, in_upcall_data;
    } anchor;
    struct {
        int name, mirror, in_mirror, method_ids, symbol_length, symbol_text;
        int methods, method_count, first_method; /* its array of Methods, and that array's parts */
    } class;
    struct {
        int size, body, body_size, code_size, number, name_index;
        int constants, constants_size, constant_count, holder;
        uintptr_t signature;  /* the entry of its C++ vtable that tells a Method from others */
        bool ids_are_numbers; /* from JDK 26; before, a jmethodID points at its Method */
    } method;
    struct {
        uintptr_t heaps[MAX_CODE_HEAPS];
        int heap_count;
        uintptr_t start, end, interpreter_start, interpreter_end, call_stub_return;
        uintptr_t monitor_enter_start, monitor_enter_end; /* in the interpreter; 0 if unknown */
        int memory, segment_map, segment_shift, low, high, block_size, block_used;
        int name, size, frame_words, oop_maps, upcall_data, call_wrapper_slot;
        struct place instructions;
    } code;
    struct {
        int method, compile_id, level, stubs, original_pc, pc_descs, pc_descs_end, metadata;
        int immutable_data; /* from JDK 23, PcDescs and scopes are apart from the code */
        struct place data;  /* from JDK 23, what `metadata` counts from */
        struct place scopes, deopt_handler, deopt_mh_handler;
        int pc_desc_size, pc_desc_pc, pc_desc_scope;
    } compiled;
    struct arch_frame_slots slots;
};

extern struct layout layout;

static inline uintptr_t load_place(uintptr_t object, struct place place)
{
    return place.is_relative ? object + (uintptr_t)load_int(object, place.offset)
                             : load_word(object, place.offset);
}

/* The return address in the frame that ends at `sp`. */
static inline uintptr_t load_return_address(uintptr_t sp)
{
    return arch_strip_signature(load_word(sp, layout.slots.return_address));
}

/* The caller of the frame that ends at `sp`. */
static inline struct machine_frame load_caller(uintptr_t sp)
{
    return (struct machine_frame){load_return_address(sp), sp, load_word(sp, layout.slots.saved_fp),
                                  0};
}

#endif
