#include "agent/hotspot/objects.h"

#include <stdatomic.h>
#include <string.h>

#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/method.h"

#define MAX_KLASS_ATTEMPTS 3

struct class_search {
    jclass class;
    uintptr_t klass;
};

static uintptr_t tlab_of(JNIEnv *env)
{
    return (uintptr_t)env - (uintptr_t)layout.thread.env + (uintptr_t)layout.tlab.in_thread;
}

enum tlab_side object_tlab_side(JNIEnv *env, jobject object)
{
    if (!layout.knows_tlab) {
        return TLAB_UNKNOWN;
    }
    /* Not against the TLAB's end, which the JVM's sampler moves. */
    uintptr_t tlab = tlab_of(env);
    uintptr_t address = load_word((uintptr_t)object, 0);
    bool is_inside =
        address >= load_word(tlab, layout.tlab.start) && address < load_word(tlab, layout.tlab.top);
    return is_inside ? TLAB_INSIDE : TLAB_OUTSIDE;
}

/* The JVM keeps the true end aside. A GC may retire the TLAB meanwhile, and then the swap fails. */
void tlab_set_sample_point(JNIEnv *env, size_t bytes)
{
    _Atomic uintptr_t *end_field = (_Atomic uintptr_t *)(tlab_of(env) + (uintptr_t)layout.tlab.end);
    uintptr_t end = atomic_load(end_field);
    uintptr_t top = load_word(tlab_of(env), layout.tlab.top);
    uintptr_t point = top + bytes / sizeof(uintptr_t) * sizeof(uintptr_t);
    if (top != 0 && point < end) {
        atomic_compare_exchange_strong(end_field, &end, point);
    }
}

struct tlab_usage thread_tlab_usage(uintptr_t thread)
{
    uintptr_t tlab = thread + (uintptr_t)layout.tlab.in_thread;
    uintptr_t top = load_word(tlab, layout.tlab.top);
    return (struct tlab_usage){
        .allocated_bytes =
            load_word(thread, layout.tlab.retired_bytes) + top - load_word(tlab, layout.tlab.start),
        .free_bytes = load_word(tlab, layout.tlab.end) - top,
    };
}

struct tlab_usage own_tlab_usage(JNIEnv *env)
{
    return thread_tlab_usage((uintptr_t)env - (uintptr_t)layout.thread.env);
}

void klass_copy_name(struct class_name *name, uintptr_t klass)
{
    uintptr_t symbol = load_word(klass, layout.class.name);
    uint16_t length = load_short(symbol, layout.class.symbol_length);
    name->length = length < CLASS_NAME_SIZE ? length : CLASS_NAME_SIZE;
    memcpy(name->text, (const char *)symbol + layout.class.symbol_text, name->length);
}

/* A GC may move the class's object under us, so the Klass must point back at it. */
static void find_klass(void *argument)
{
    struct class_search *search = argument;
    uintptr_t mirror = load_word((uintptr_t)search->class, 0);
    uintptr_t klass = load_word(mirror, layout.class.in_mirror);
    uintptr_t back = load_word(klass, layout.class.mirror);
    if (layout.jdk_version > 8) {
        back = load_word(back, 0);
    }
    search->klass = back == mirror ? klass : 0;
}

uintptr_t class_klass(jclass class)
{
    struct class_search search = {class, 0};
    return layout.knows_classes && fault_guard(find_klass, &search) ? search.klass : 0;
}

uintptr_t class_klass_unchecked(jclass class)
{
    uintptr_t field = load_word((uintptr_t) class, 0) + (uintptr_t)layout.class.in_mirror;
    uintptr_t klass = 0;
    return layout.knows_classes && fault_copy(&klass, field, sizeof klass) ? klass : 0;
}

static void note_methods(void *klass)
{
    method_note_class((uintptr_t)klass);
}

void class_note_methods(jclass class)
{
    if (!layout.knows_methods || !layout.method.ids_are_numbers) {
        return;
    }
    uintptr_t klass = 0;
    for (int i = 0; klass == 0 && i < MAX_KLASS_ATTEMPTS; i++) {
        klass = class_klass(class);
    }
    /* ZGC's coloured pointers defeat the proof. What is noted is checked again when it is read. */
    klass = klass != 0 ? klass : class_klass_unchecked(class);
    if (klass != 0) {
        fault_guard(note_methods, (void *)klass);
    }
}

bool class_copy_name(struct class_name *name, jclass class)
{
    uintptr_t klass = class_klass(class);
    if (klass != 0) {
        klass_copy_name(name, klass);
    }
    return klass != 0;
}
