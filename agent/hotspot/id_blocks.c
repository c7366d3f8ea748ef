#include "agent/hotspot/id_blocks.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/vm_tables.h"

#define IDS_PER_BLOCK 8
#define FREE_ENTRY ((uintptr_t)55)
/* A list of up to this many blocks is quick to walk, and is left alone. */
#define MAX_WALKED_BLOCKS 64
/* For other threads that prepare classes of the same loader at the same moment. */
#define SPARE_IDS 32
#define BLOCKS_ADDED_AHEAD 16
#define MAX_LIST_FIELD 128
#define MAX_CHECKED_BLOCKS (1 << 20)

/* The JVM's JNIMethodBlock. It never frees one, not even when the loader is unloaded. */
struct id_block {
    uintptr_t methods[IDS_PER_BLOCK];
    int used; /* one more than fits, once the JVM has found the block full */
    struct id_block *next;
};

struct list_check {
    uintptr_t field;
    uintptr_t known_id;
    bool has_id;
};

static int loader_field, methods_field, array_length_field;
static _Atomic int list_field = ABSENT;

static void check_list(void *argument)
{
    struct list_check *check = argument;
    const struct id_block *block = (const struct id_block *)load_word(check->field, 0);
    bool has_id = false;
    for (int i = 0; block != NULL; i++, block = block->next) {
        if (i == MAX_CHECKED_BLOCKS || block->used < 0 || block->used > IDS_PER_BLOCK + 1 ||
            (block->used < IDS_PER_BLOCK && block->methods[block->used] != FREE_ENTRY)) {
            return;
        }
        has_id = has_id || check->known_id - (uintptr_t)block < sizeof block->methods;
    }
    check->has_id = has_id;
}

/* The JVM's tables do not name the field, so it is the one whose list holds an id that we know. */
bool id_blocks_learn(JNIEnv *env)
{
    if (layout.jdk_version != 8 || list_field != ABSENT) {
        return true;
    }
    loader_field = vm_field_offset("InstanceKlass::_class_loader_data|Klass::_class_loader_data");
    methods_field = vm_field_offset("InstanceKlass::_methods");
    array_length_field = vm_field_offset("Array<Klass*>::_length|Array<int>::_length");
    jclass class = (*env)->FindClass(env, "java/lang/Object");
    uintptr_t known_id = (uintptr_t)(*env)->GetMethodID(env, class, "hashCode", "()I");
    uintptr_t klass = class_klass(class);
    if (klass == 0 || loader_field == ABSENT || methods_field == ABSENT ||
        array_length_field == ABSENT) {
        return false;
    }
    for (int field = 0; field < MAX_LIST_FIELD; field += (int)sizeof(uintptr_t)) {
        struct list_check check = {load_word(klass, loader_field) + (uintptr_t)field, known_id,
                                   false};
        if (fault_guard(check_list, &check) && check.has_id) {
            list_field = field;
            return true;
        }
    }
    return false;
}

static bool needs_room(const struct id_block *block, int id_count)
{
    int room = 0;
    for (int i = 0; i < MAX_WALKED_BLOCKS; i++, block = block->next) {
        if (block == NULL || room >= id_count + SPARE_IDS) {
            return false;
        }
        room += block->used < IDS_PER_BLOCK ? IDS_PER_BLOCK - block->used : 0;
    }
    return true;
}

/* The JVM writes the head only while it is null, so no lock is needed to put blocks before it. */
static void add_blocks(struct id_block *_Atomic *head, int count)
{
    struct id_block *blocks = calloc((size_t)count, sizeof *blocks);
    if (blocks == NULL) {
        return;
    }
    for (int i = 0; i < count; i++) {
        for (int entry = 0; entry < IDS_PER_BLOCK; entry++) {
            blocks[i].methods[entry] = FREE_ENTRY;
        }
        blocks[i].next = &blocks[i + 1];
    }
    struct id_block *first = atomic_load(head);
    do {
        blocks[count - 1].next = first;
    } while (!atomic_compare_exchange_weak(head, &first, blocks));
} // NOLINT(clang-analyzer-unix.Malloc): the JVM's list keeps the blocks

void id_blocks_make_room(jclass class)
{
    uintptr_t klass = list_field != ABSENT ? class_klass(class) : 0;
    if (klass == 0) {
        return;
    }
    int method_count = load_int(load_word(klass, methods_field), array_length_field);
    /* A class that has all its ids from an earlier recording has a table at least that long. */
    uintptr_t ids = load_word(klass, layout.class.method_ids);
    bool has_ids = ids != 0 && load_word(ids, 0) >= (uintptr_t)method_count;
    for (int i = 1; has_ids && i <= method_count; i++) {
        has_ids = load_word(ids, i * (int)sizeof(uintptr_t)) != 0;
    }
    struct id_block *_Atomic *head =
        (struct id_block * _Atomic *)(load_word(klass, loader_field) + (uintptr_t)list_field);
    if (!has_ids && needs_room(atomic_load(head), method_count)) {
        add_blocks(head, method_count / IDS_PER_BLOCK + BLOCKS_ADDED_AHEAD);
    }
}
