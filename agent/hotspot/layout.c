#include "agent/hotspot/layout.h"

#include "agent/hotspot/handler/monitors.h"
#include "agent/hotspot/vm_tables.h"

#define FIRST_JDK_WITH_FINAL_UPCALLS 22
#define FIRST_JDK_WITH_NUMBERED_METHODS 26

/* The first required name that was not found, in the group being looked up. */
static const char *missing;

static int require(int value, const char *names)
{
    if (value == ABSENT && missing == NULL) {
        missing = names;
    }
    return value;
}

static int field(const char *names)
{
    return require(vm_field_offset(names), names);
}

static int type_size(const char *name)
{
    return require(vm_type_size(name), name);
}

static int constant(const char *name)
{
    return require(vm_constant(name), name);
}

static uintptr_t static_word(const char *names)
{
    uintptr_t word = vm_static_word(names);
    require(word != 0 ? 0 : ABSENT, names);
    return word;
}

static struct place place(const char *address_names, const char *offset_names)
{
    int offset = vm_field_offset(address_names);
    return offset != ABSENT ? (struct place){offset, false}
                            : (struct place){field(offset_names), true};
}

static void look_up_threads(void)
{
    layout.thread.state = field("JavaThread::_thread_state");
    layout.thread.anchor = field("JavaThread::_anchor");
    layout.thread.os_thread = field("JavaThread::_osthread|Thread::_osthread");
    layout.thread.os_thread_id = field("OSThread::_thread_id");
    layout.thread.stack_base = field("JavaThread::_stack_base|Thread::_stack_base");
    layout.thread.stack_size = field("JavaThread::_stack_size|Thread::_stack_size");
    layout.thread.pending_monitor =
        field("JavaThread::_current_pending_monitor|Thread::_current_pending_monitor");
    layout.thread.waiting_monitor =
        vm_field_offset("JavaThread::_current_waiting_monitor|Thread::_current_waiting_monitor");
    layout.thread.in_native = constant("_thread_in_native");
    layout.thread.in_java = constant("_thread_in_Java");
    layout.thread.blocked = constant("_thread_blocked");
    layout.anchor.sp = field("JavaFrameAnchor::_last_Java_sp");
    layout.anchor.fp = field("JavaFrameAnchor::_last_Java_fp");
    layout.anchor.pc = field("JavaFrameAnchor::_last_Java_pc");
}

static void look_up_tlab(void)
{
    layout.tlab.in_thread = field("Thread::_tlab");
    layout.tlab.retired_bytes = field("Thread::_allocated_bytes");
    layout.tlab.start = field("ThreadLocalAllocBuffer::_start");
    layout.tlab.top = field("ThreadLocalAllocBuffer::_top");
    layout.tlab.end = field("ThreadLocalAllocBuffer::_end");
}

static void look_up_classes(void)
{
    layout.class.name = field("Klass::_name");
    layout.class.mirror = field("Klass::_java_mirror");
    layout.class.symbol_length = field("Symbol::_length");
    layout.class.symbol_text = field("Symbol::_body");
    const char *klass_offset = "java_lang_Class::_klass_offset";
    uintptr_t address = vm_static_address(klass_offset);
    layout.class.in_mirror = require(address != 0 ? load_int(address, 0) : ABSENT, klass_offset);
}

static void look_up_methods(void)
{
    layout.class.method_ids = field("InstanceKlass::_methods_jmethod_ids");
    layout.class.methods = field("InstanceKlass::_methods");
    layout.class.method_count = field("Array<Klass*>::_length|Array<int>::_length");
    layout.class.first_method = field("Array<Method*>::_data");
    layout.method.ids_are_numbers = layout.jdk_version >= FIRST_JDK_WITH_NUMBERED_METHODS;
    layout.method.size = type_size("Method");
    layout.method.body = field("Method::_constMethod");
    layout.method.body_size = type_size("ConstMethod");
    layout.method.code_size = field("ConstMethod::_code_size");
    layout.method.number = field("ConstMethod::_method_idnum");
    layout.method.name_index = field("ConstMethod::_name_index");
    layout.method.constants = field("ConstMethod::_constants");
    layout.method.constants_size = type_size("ConstantPool");
    layout.method.constant_count = field("ConstantPool::_length");
    layout.method.holder = field("ConstantPool::_pool_holder");
}

static void look_up_code_heaps(void)
{
    uintptr_t only_heap = vm_static_word("CodeCache::_heap");
    if (only_heap != 0) {
        layout.code.heaps[0] = only_heap;
        layout.code.heap_count = 1;
        return;
    }
    uintptr_t array = static_word("CodeCache::_heaps");
    int length = field("GrowableArrayBase::_len|GenericGrowableArray::_len");
    int data = field("GrowableArray<int>::_data");
    int count = missing == NULL ? load_int(array, length) : 0;
    layout.code.heap_count = count < MAX_CODE_HEAPS ? count : MAX_CODE_HEAPS;
    for (int i = 0; i < layout.code.heap_count; i++) {
        layout.code.heaps[i] = ((const uintptr_t *)load_word(array, data))[i];
    }
}

/* The interpreter is a row of pieces, each with a header that gives its size and its bytecode. */
static void look_up_monitor_enter(uintptr_t interpreter)
{
    int used = vm_field_offset("StubQueue::_queue_end");
    int size = vm_field_offset("InterpreterCodelet::_size");
    int bytecode = vm_field_offset("InterpreterCodelet::_bytecode");
    if (used == ABSENT || size == ABSENT || bytecode == ABSENT) {
        return;
    }
    uintptr_t end = layout.code.interpreter_start + (uintptr_t)load_int(interpreter, used);
    for (uintptr_t piece = layout.code.interpreter_start; piece < end && load_int(piece, size) > 0;
         piece += (uintptr_t)load_int(piece, size)) {
        if (load_int(piece, bytecode) == BYTECODE_MONITORENTER) {
            layout.code.monitor_enter_start = piece;
            layout.code.monitor_enter_end = piece + (uintptr_t)load_int(piece, size);
        }
    }
}

static void look_up_code_ranges(void)
{
    int reserved_low = field("VirtualSpace::_low_boundary");
    int reserved_high = field("VirtualSpace::_high_boundary");
    uintptr_t interpreter = static_word("AbstractInterpreter::_code");
    int buffer = field("StubQueue::_stub_buffer");
    int limit = field("StubQueue::_buffer_limit");
    if (missing != NULL) {
        return;
    }
    layout.code.interpreter_start = load_word(interpreter, buffer);
    layout.code.interpreter_end = layout.code.interpreter_start + load_int(interpreter, limit);
    look_up_monitor_enter(interpreter);
    layout.code.start = UINTPTR_MAX;
    for (int i = 0; i < layout.code.heap_count; i++) {
        uintptr_t low = load_word(layout.code.heaps[i], layout.code.memory + reserved_low);
        uintptr_t high = load_word(layout.code.heaps[i], layout.code.memory + reserved_high);
        layout.code.start = low < layout.code.start ? low : layout.code.start;
        layout.code.end = high > layout.code.end ? high : layout.code.end;
    }
}

static void look_up_code_cache(void)
{
    layout.code.memory = field("CodeHeap::_memory");
    layout.code.segment_map = field("CodeHeap::_segmap");
    layout.code.segment_shift = field("CodeHeap::_log2_segment_size");
    layout.code.low = field("VirtualSpace::_low");
    layout.code.high = field("VirtualSpace::_high");
    layout.code.block_size = type_size("HeapBlock");
    layout.code.block_used = field("HeapBlock::Header::_used");
    layout.code.name = field("CodeBlob::_name");
    layout.code.size = field("CodeBlob::_size");
    layout.code.frame_words = field("CodeBlob::_frame_size");
    layout.code.oop_maps = field("CodeBlob::_oop_maps");
    layout.code.instructions = place("CodeBlob::_code_begin", "CodeBlob::_code_offset");
    look_up_code_heaps();
    look_up_code_ranges();
}

static void look_up_entry_frames(void)
{
    layout.code.call_stub_return = static_word("StubRoutines::_call_stub_return_address");
    /* A JVM for aarch64 does not export this one. */
    int wrapper_word = vm_constant("frame::entry_frame_call_wrapper_offset");
    layout.code.call_wrapper_slot =
        wrapper_word != ABSENT ? wrapper_word * (int)sizeof(uintptr_t) : layout.slots.call_wrapper;
    layout.anchor.in_call_wrapper = field("JavaCallWrapper::_anchor");
    layout.thread.deoptimization = field("JavaThread::_vframe_array_head");

    layout.code.upcall_data = vm_field_offset("UpcallStub::_frame_data_offset");
    if (layout.code.upcall_data != ABSENT) {
        layout.anchor.in_upcall_data = field("UpcallStub::FrameData::jfa");
    } else if (layout.jdk_version >= FIRST_JDK_WITH_FINAL_UPCALLS) {
        /* JDK 22 and 23 do not list the field. It follows one pointer, and the anchor is first. */
        layout.code.upcall_data = type_size("CodeBlob") + (int)sizeof(uintptr_t);
        layout.anchor.in_upcall_data = 0;
    }
    layout.thread.virtual_object = vm_field_offset("JavaThread::_vthread");
    if (layout.thread.virtual_object != ABSENT) {
        layout.thread.platform_object = field("JavaThread::_threadObj");
    }
}

static void look_up_compiled_methods(void)
{
    layout.compiled.method = field("nmethod::_method|CompiledMethod::_method");
    layout.compiled.compile_id = field("nmethod::_compile_id");
    layout.compiled.level = field("nmethod::_comp_level");
    layout.compiled.stubs = field("nmethod::_stub_offset");
    layout.compiled.original_pc = field("nmethod::_orig_pc_offset");
    layout.compiled.deopt_handler =
        place("CompiledMethod::_deopt_handler_begin",
              "nmethod::_deopt_handler_entry_offset|nmethod::_deopt_handler_offset|"
              "nmethod::_deoptimize_offset");
    /* From JDK 26, calls of method handles share the other handler. */
    layout.compiled.deopt_mh_handler =
        place("CompiledMethod::_deopt_mh_handler_begin",
              "nmethod::_deopt_mh_handler_offset|nmethod::_deoptimize_mh_offset|"
              "nmethod::_deopt_handler_entry_offset");
    layout.compiled.scopes =
        place("CompiledMethod::_scopes_data_begin", "nmethod::_scopes_data_offset");
    layout.compiled.pc_descs = field("nmethod::_scopes_pcs_offset");
    layout.compiled.pc_desc_size = type_size("PcDesc");
    layout.compiled.pc_desc_pc = field("PcDesc::_pc_offset");
    layout.compiled.pc_desc_scope = field("PcDesc::_scope_decode_offset");

    layout.compiled.immutable_data = vm_field_offset("nmethod::_immutable_data");
    if (layout.compiled.immutable_data == ABSENT) {
        layout.compiled.data.offset = ABSENT;
        layout.compiled.pc_descs_end = field("nmethod::_dependencies_offset");
        layout.compiled.metadata = field("nmethod::_metadata_offset");
    } else {
        layout.compiled.data = place("CodeBlob::_mutable_data", "CodeBlob::_data_offset");
        layout.compiled.pc_descs_end = field("nmethod::_scopes_data_offset");
        layout.compiled.metadata =
            field(layout.compiled.data.is_relative ? "nmethod::_metadata_offset"
                                                   : "CodeBlob::_relocation_size");
    }
}

static void look_up_frames(void)
{
    layout.slots = arch_frame_slots(layout.jdk_version);
    look_up_threads();
    look_up_classes();
    look_up_methods();
    look_up_code_cache();
    look_up_entry_frames();
    look_up_compiled_methods();
}

static bool is_complete(void (*look_up)(void))
{
    missing = NULL;
    look_up();
    return missing == NULL;
}

const char *layout_look_up(void)
{
    layout.knows_threads = is_complete(look_up_threads);
    layout.knows_tlab = is_complete(look_up_tlab);
    layout.knows_classes = is_complete(look_up_classes);
    layout.knows_methods = is_complete(look_up_methods);
    layout.knows_frames = is_complete(look_up_frames);
    return missing;
}
