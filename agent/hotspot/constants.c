#include "agent/hotspot/constants.h"

#include <classfile_constants.h>

#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/method.h"
#include "agent/hotspot/vm_tables.h"

/* The JVM has tags of its own for entries that are not resolved yet, or could not be. */
static struct {
    const char *name;
    uint8_t tag_in_file;
    int tag;
} own_tags[] = {
    {"JVM_CONSTANT_UnresolvedClass", JVM_CONSTANT_Class, ABSENT},
    {"JVM_CONSTANT_UnresolvedClassInError", JVM_CONSTANT_Class, ABSENT},
    {"JVM_CONSTANT_MethodHandleInError", JVM_CONSTANT_MethodHandle, ABSENT},
    {"JVM_CONSTANT_MethodTypeInError", JVM_CONSTANT_MethodType, ABSENT},
    {"JVM_CONSTANT_DynamicInError", JVM_CONSTANT_Dynamic, ABSENT},
};

#define OWN_TAG_COUNT (sizeof own_tags / sizeof own_tags[0])

static int tags_in_pool, first_tag;

struct pool_search {
    uintptr_t id;
    struct loaded_pool pool;
};

bool constants_look_up(void)
{
    tags_in_pool = vm_field_offset("ConstantPool::_tags");
    first_tag = vm_field_offset("Array<u1>::_data");
    /* Before there was this list, a resolved class's entry held its Klass. */
    bool is_known = vm_field_offset("ConstantPool::_resolved_klasses") != ABSENT;
    for (size_t i = 0; i < OWN_TAG_COUNT; i++) {
        own_tags[i].tag = vm_constant(own_tags[i].name);
        is_known = is_known && own_tags[i].tag != ABSENT;
    }
    return is_known && layout.knows_methods && layout.knows_classes && tags_in_pool != ABSENT &&
           first_tag != ABSENT;
}

static void find_pool(void *argument)
{
    struct pool_search *search = argument;
    uintptr_t method = method_of_id(search->id);
    if (method != 0) {
        uintptr_t address = method_constants(method);
        search->pool =
            (struct loaded_pool){address, (size_t)load_int(address, layout.method.constant_count)};
    }
}

struct loaded_pool constants_of_method(jmethodID method)
{
    struct pool_search search = {.id = (uintptr_t)method};
    return layout.knows_methods && fault_guard(find_pool, &search) ? search.pool
                                                                   : (struct loaded_pool){0};
}

static uint8_t tag_at(struct loaded_pool pool, size_t index)
{
    uint8_t tag = load_byte(load_word(pool.address, tags_in_pool), first_tag + (int)index);
    for (size_t i = 0; i < OWN_TAG_COUNT; i++) {
        if (tag == own_tags[i].tag) {
            return own_tags[i].tag_in_file;
        }
    }
    return tag;
}

/* An entry is one word: a number, a Symbol, or two indexes with the first in the lower bits. */
struct constant constants_read(struct loaded_pool pool, size_t index)
{
    if (index >= pool.count) {
        return (struct constant){0};
    }
    struct constant entry = {.tag = tag_at(pool, index)};
    uintptr_t word =
        load_word(pool.address, layout.method.constants_size + (int)(index * sizeof word));
    entry.bits = word;
    entry.first = (uint16_t)word;
    entry.second = (uint16_t)(word >> 16);
    if (entry.tag == JVM_CONSTANT_Utf8 || entry.tag == JVM_CONSTANT_String) {
        entry.text = (struct constant_text){(const char *)word + layout.class.symbol_text,
                                            load_short(word, layout.class.symbol_length)};
    } else if (entry.tag == JVM_CONSTANT_Class) {
        entry.first = entry.second; /* the name comes after a place in the resolved classes */
    }
    return entry;
}
