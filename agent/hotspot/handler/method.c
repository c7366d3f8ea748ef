#include "agent/hotspot/handler/method.h"

#include <stdatomic.h>
#include <string.h>

#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/unnamed_classes.h"

#define WORD ((int)sizeof(uintptr_t))
#define ID_CACHE_SIZE 4096
#define NUMBERED_METHODS (1 << 18)
#define LOWEST_ADDRESS 0x10000
#define VTABLE_ENTRIES_COMPARED 6

/* A jmethodID points at its Method for as long as that lives, so an entry proves itself. */
static _Atomic uintptr_t id_cache[ID_CACHE_SIZE];

/*
 * Where ids are numbers, only the JVM's own threads may search its table of them, so this is ours.
 * The numbers are consecutive, and so only the start of it becomes resident. An entry is checked
 * when it is read, as its Method may have been unloaded or its place taken.
 */
static _Atomic uintptr_t numbered_methods[NUMBERED_METHODS];

struct numbered_method {
    uintptr_t id, method;
};

/* Methods from the class-data archive have a copy of the vtable, so its entries are compared. */
uintptr_t method_signature(uintptr_t method)
{
    uintptr_t vtable = load_word(method, 0);
    uintptr_t signature = 0;
    for (int i = 0; i < VTABLE_ENTRIES_COMPARED; i++) {
        signature += load_word(vtable, i * WORD);
    }
    return signature;
}

uintptr_t method_constants(uintptr_t method)
{
    return load_word(load_word(method, layout.method.body), layout.method.constants);
}

static uintptr_t holder_of(uintptr_t method)
{
    return load_word(method_constants(method), layout.method.holder);
}

static uintptr_t id_in_holder(uintptr_t method)
{
    /* The class's table starts with its length. */
    uintptr_t ids = load_word(holder_of(method), layout.class.method_ids);
    uintptr_t number = load_short(load_word(method, layout.method.body), layout.method.number);
    return ids != 0 && number < load_word(ids, 0) ? load_word(ids, ((int)number + 1) * WORD) : 0;
}

static void remember_id(uintptr_t method, uintptr_t id)
{
    if (layout.method.ids_are_numbers) {
        _Atomic uintptr_t *entry = &numbered_methods[id % NUMBERED_METHODS];
        if (atomic_load_explicit(entry, memory_order_relaxed) != method) {
            atomic_store_explicit(entry, method, memory_order_relaxed);
        }
    } else if (load_word(id, 0) == method) {
        atomic_store_explicit(&id_cache[method / WORD % ID_CACHE_SIZE], id, memory_order_relaxed);
    }
}

uintptr_t method_id(uintptr_t method)
{
    uintptr_t id =
        atomic_load_explicit(&id_cache[method / WORD % ID_CACHE_SIZE], memory_order_relaxed);
    if (id != 0 && load_word(id, 0) == method) {
        return id;
    }
    id = id_in_holder(method);
    if (id == 0) {
        unnamed_classes_note(holder_of(method));
    } else {
        remember_id(method, id);
    }
    return id;
}

static void check_numbered_method(void *argument)
{
    struct numbered_method *entry = argument;
    if (id_in_holder(entry->method) != entry->id) {
        entry->method = 0;
    }
}

uintptr_t method_of_id(uintptr_t id)
{
    if (!layout.method.ids_are_numbers) {
        return load_word(id, 0);
    }
    struct numbered_method entry = {
        id, atomic_load_explicit(&numbered_methods[id % NUMBERED_METHODS], memory_order_relaxed)};
    return entry.method != 0 && fault_guard(check_numbered_method, &entry) ? entry.method : 0;
}

void method_note_class(uintptr_t klass)
{
    uintptr_t methods = load_word(klass, layout.class.methods);
    int count = load_int(methods, layout.class.method_count);
    for (int i = 0; i < count; i++) {
        uintptr_t method = load_word(methods, layout.class.first_method + i * WORD);
        uintptr_t id = id_in_holder(method);
        if (id != 0) {
            remember_id(method, id);
        }
    }
}

bool method_has_name(uintptr_t method, const char *name)
{
    int index = load_short(load_word(method, layout.method.body), layout.method.name_index);
    uintptr_t symbol =
        load_word(method_constants(method), layout.method.constants_size + index * WORD);
    size_t length = strlen(name);
    return load_short(symbol, layout.class.symbol_length) == length &&
           memcmp((const char *)symbol + layout.class.symbol_text, name, length) == 0;
}

int method_bytecode(uintptr_t method, int32_t bci)
{
    uintptr_t body = load_word(method, layout.method.body);
    bool is_in_code = bci >= 0 && bci < load_short(body, layout.method.code_size);
    return is_in_code ? load_byte(body, layout.method.body_size + bci) : -1;
}

bool method_interpreted_frame(struct frame *out, uintptr_t method, uintptr_t saved_pointer,
                              uintptr_t live_pointer)
{
    if (method < LOWEST_ADDRESS || method % WORD != 0 || load_word(method, 0) < LOWEST_ADDRESS ||
        method_signature(method) != layout.method.signature) {
        return false;
    }
    uintptr_t body = load_word(method, layout.method.body);
    uintptr_t code = body + (uintptr_t)layout.method.body_size;
    uintptr_t code_size = load_short(body, layout.method.code_size);
    int32_t bci = BCI_UNKNOWN;
    if (live_pointer - code < code_size) {
        bci = (int32_t)(live_pointer - code);
    } else if (saved_pointer - code < code_size) {
        bci = (int32_t)(saved_pointer - code);
    } else if (saved_pointer < code_size) {
        bci = (int32_t)saved_pointer; /* JDK 8 stores the index itself during a GC */
    }
    *out = frame_java(method_id(method), bci);
    return true;
}
