#include "agent/hotspot/continuations.h"

#include "agent/hotspot/handler/heap_frames.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/vm_tables.h"
#include "agent/log.h"

#define CHUNK_CLASS "jdk/internal/vm/StackChunk"
#define CONTINUATION_CLASS "jdk/internal/vm/Continuation"
/* A jfieldID of an instance field is its offset, above two bits of tags. */
#define FIELD_ID_TAG_BITS 2
#define LARGEST_OFFSET 1024

static int field_offset(JNIEnv *env, const char *class_name, const char *name, const char *type)
{
    jclass class = (*env)->FindClass(env, class_name);
    jfieldID field = class != NULL ? (*env)->GetFieldID(env, class, name, type) : NULL;
    (*env)->ExceptionClear(env);
    uintptr_t offset = (uintptr_t)field >> FIELD_ID_TAG_BITS;
    return offset > 0 && offset < LARGEST_OFFSET ? (int)offset : ABSENT;
}

/* A chunk's stack follows its fields, some of which only the JVM can see. */
static int stack_offset(void)
{
    const char *symbol = "_ZN23InstanceStackChunkKlass16_offset_of_stackE";
    uintptr_t address = 0;
    vm_symbols_find(&symbol, &address, 1);
    return address != 0 ? load_int(address, 0) : ABSENT;
}

static bool learn_references(void)
{
    chunk_layout.has_narrow_references = vm_flag_is_on("UseCompressedOops");
    if (chunk_layout.has_narrow_references) {
        uintptr_t shift =
            vm_static_address("CompressedOops::_shift|CompressedOops::_narrow_oop._shift");
        chunk_layout.narrow_base =
            vm_static_word("CompressedOops::_base|CompressedOops::_narrow_oop._base");
        chunk_layout.narrow_shift = shift != 0 ? load_int(shift, 0) : 0;
        return shift != 0;
    }
    const bool *is_generational = vm_flag("ZGenerational");
    if (!vm_flag_is_on("UseZGC") || (is_generational != NULL && !*is_generational)) {
        return true;
    }
    uintptr_t globals = vm_static_word("ZGlobalsForVMStructs::_instance_p");
    int bad_mask = vm_field_offset("ZGlobalsForVMStructs::_ZPointerLoadBadMask");
    int shift = vm_field_offset("ZGlobalsForVMStructs::_ZPointerLoadShift");
    if (globals == 0 || bad_mask == ABSENT || shift == ABSENT) {
        return false;
    }
    chunk_layout.colour_bad_mask = load_word(globals, bad_mask);
    chunk_layout.colour_shift = load_word(globals, shift);
    return true;
}

void continuations_learn_if_wanted(JNIEnv *env)
{
    static bool has_tried;
    if (has_tried || !atomic_load(&chunk_layout.is_wanted)) {
        return;
    }
    has_tried = true;
    struct chunk_layout *chunk = &chunk_layout;
    chunk->continuation =
        field_offset(env, "java/lang/VirtualThread", "cont", "L" CONTINUATION_CLASS ";");
    chunk->tail = field_offset(env, CONTINUATION_CLASS, "tail", "L" CHUNK_CLASS ";");
    chunk->parent = field_offset(env, CHUNK_CLASS, "parent", "L" CHUNK_CLASS ";");
    chunk->sp = field_offset(env, CHUNK_CLASS, "sp", "I");
    chunk->bottom = field_offset(env, CHUNK_CLASS, "bottom", "I");
    chunk->stack = stack_offset();
    if (chunk->continuation != ABSENT && chunk->tail != ABSENT && chunk->parent != ABSENT &&
        chunk->sp != ABSENT && chunk->bottom != ABSENT && chunk->stack != ABSENT &&
        learn_references()) {
        atomic_store(&chunk->is_known, true);
    } else {
        log_warning(
            "the stacks of virtual threads lack the frames that this JVM keeps on the heap");
    }
}
