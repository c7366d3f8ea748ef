#include "agent/hotspot/continuations.h"

#include <string.h>

#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/heap_frames.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/vm_tables.h"

#define CONTINUATION_CLASS "jdk/internal/vm/Continuation"
#define CHUNK_CLASS "jdk/internal/vm/StackChunk"
/* A jfieldID of an instance field is its offset, above two bits of tags. */
#define FIELD_ID_TAG_BITS 2
#define MAX_FIELD_OFFSET 1024

static const struct {
    const char *class;
    const char *name;
    int *offset;
} fields[] = {
    {"Ljava/lang/VirtualThread;", "cont", &chunk_layout.continuation},
    {"L" CONTINUATION_CLASS ";", "tail", &chunk_layout.tail},
    {"L" CHUNK_CLASS ";", "parent", &chunk_layout.parent},
    {"L" CHUNK_CLASS ";", "sp", &chunk_layout.sp},
    {"L" CHUNK_CLASS ";", "size", &chunk_layout.size},
};

#define FIELD_COUNT (sizeof fields / sizeof fields[0])

static atomic_uint fields_found; /* a bit for each */

static int field_offset(jvmtiEnv *jvmti, jclass class, const char *wanted)
{
    jint count = 0;
    jfieldID *ids = NULL;
    uintptr_t offset = 0;
    (*jvmti)->GetClassFields(jvmti, class, &count, &ids);
    for (jint i = 0; i < count; i++) {
        char *name = NULL;
        (*jvmti)->GetFieldName(jvmti, class, ids[i], &name, NULL, NULL);
        if (name != NULL && strcmp(name, wanted) == 0) {
            offset = (uintptr_t)ids[i] >> FIELD_ID_TAG_BITS;
        }
        (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)ids);
    return offset < MAX_FIELD_OFFSET ? (int)offset : 0;
}

static void find_root_method(jvmtiEnv *jvmti, jclass class)
{
    jint count = 0;
    jmethodID *methods = NULL;
    (*jvmti)->GetClassMethods(jvmti, class, &count, &methods);
    for (jint i = 0; i < count; i++) {
        char *name = NULL;
        (*jvmti)->GetMethodName(jvmti, methods[i], &name, NULL, NULL);
        if (name != NULL && strcmp(name, "enter") == 0) {
            chunk_layout.root_method = (uintptr_t)methods[i];
        }
        (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)methods);
}

/* A chunk's stack follows its fields, some of which only the JVM can see. */
static void find_stack_offset(void *chunk_class)
{
    const int size_flag_bits = 7;
    uintptr_t klass = load_word(load_word((uintptr_t)chunk_class, 0), layout.class.in_mirror);
    int size_field = vm_field_offset("Klass::_layout_helper");
    struct class_name name;
    klass_copy_name(&name, klass);
    if (size_field != ABSENT && name.length == strlen(CHUNK_CLASS) &&
        memcmp(name.text, CHUNK_CLASS, name.length) == 0) {
        chunk_layout.stack = load_int(klass, size_field) & ~size_flag_bits;
    }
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

void continuations_note_class(jvmtiEnv *jvmti, jclass class)
{
    const unsigned all_fields = (1U << FIELD_COUNT) - 1;
    char *signature = NULL;
    if (!layout.knows_frames || layout.thread.virtual_object == ABSENT ||
        atomic_load(&fields_found) == all_fields ||
        (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) != JVMTI_ERROR_NONE) {
        return;
    }
    if (strcmp(signature, "L" CHUNK_CLASS ";") == 0) {
        fault_guard(find_stack_offset, class);
        chunk_layout.bottom = field_offset(jvmti, class, "bottom");
        chunk_layout.argument_size = field_offset(jvmti, class, "argsize");
    } else if (strcmp(signature, "L" CONTINUATION_CLASS ";") == 0) {
        find_root_method(jvmti, class);
    }
    unsigned found = 0;
    for (unsigned i = 0; i < FIELD_COUNT; i++) {
        if (strcmp(signature, fields[i].class) == 0) {
            *fields[i].offset = field_offset(jvmti, class, fields[i].name);
            found |= *fields[i].offset != 0 ? 1U << i : 0;
        }
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    if (found != 0 && (atomic_fetch_or(&fields_found, found) | found) == all_fields) {
        bool has_bottom = chunk_layout.bottom != 0 || chunk_layout.argument_size != 0;
        atomic_store(&chunk_layout.is_known,
                     chunk_layout.stack != 0 && has_bottom && learn_references());
    }
}
