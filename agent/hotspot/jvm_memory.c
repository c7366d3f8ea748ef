#include "agent/hotspot/jvm_memory.h"

#include "agent/core/handler/fault.h"
#include "agent/hotspot/boot_class.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/vm_tables.h"

#define WORD_BYTES sizeof(uintptr_t)
#define RANGE_ALIGNMENT 4096
#define MAX_NODE_BYTES ((uintptr_t)4 << 30) /* that of the class space */
#define MAX_NODES 65536
#define MAX_NODE_WORDS 5
#define FIRST_ELASTIC_METASPACE_JDK 16

/* The metaspace has one list of reserved ranges for classes, and one for all else. */
enum {
    OTHER_LIST,
    CLASS_LIST,
    LIST_COUNT
};

static uintptr_t heap_start, heap_end;
static uintptr_t list_variables[LIST_COUNT];
static bool was_opened, is_zgc;

static struct boot_class bits = {.name = "java/nio/Bits"};
static struct boot_class atomic_long = {.name = "java/util/concurrent/atomic/AtomicLong"};

static void find_heap(void)
{
    uintptr_t heap = vm_static_word("Universe::_collectedHeap");
    int reserved = vm_field_offset("CollectedHeap::_reserved");
    int start = vm_field_offset("MemRegion::_start");
    int words = vm_field_offset("MemRegion::_word_size");
    if (heap != 0 && reserved != ABSENT && start != ABSENT && words != ABSENT) {
        heap_start = load_word(heap, reserved + start);
        heap_end = heap_start + load_word(heap, reserved + words) * WORD_BYTES;
    }
}

void jvm_memory_open(JNIEnv *env)
{
    static const char *const LISTS[LIST_COUNT] = {"_ZN9Metaspace11_space_listE",
                                                  "_ZN9Metaspace17_class_space_listE"};
    static const char *const CONTEXTS[LIST_COUNT] = {
        "_ZN9metaspace16MetaspaceContext23_nonclass_space_contextE",
        "_ZN9metaspace16MetaspaceContext20_class_space_contextE"};
    if (!was_opened) {
        was_opened = true;
        is_zgc = vm_flag_is_on("UseZGC");
        find_heap();
        vm_symbols_find(jvm.jdk_version >= FIRST_ELASTIC_METASPACE_JDK ? CONTEXTS : LISTS,
                        list_variables, LIST_COUNT);
        /* Now, as the heap may later have no room for them. */
        boot_class_is_ready(env, &bits);
        boot_class_is_ready(env, &atomic_long);
    }
}

bool jvm_memory_is_known(void)
{
    /* ZGC reserves no single range. Its heap is told by the name of its file. */
    return (heap_start < heap_end || is_zgc) && layout.code.start < layout.code.end;
}

/* The word at `index` in an object, or 0. */
static uintptr_t word_of(uintptr_t object, size_t index)
{
    uintptr_t word = 0;
    return object != 0 && fault_copy(&word, object + index * WORD_BYTES, sizeof word) ? word : 0;
}

/* The JVM exports none of these offsets, so what they lead to is checked. */
static uintptr_t first_node(uintptr_t variable)
{
    uintptr_t object = word_of(variable, 0);
    if (jvm.jdk_version < FIRST_ELASTIC_METASPACE_JDK) {
        return word_of(object, 0); /* VirtualSpaceList::_virtual_space_list */
    }
    return word_of(word_of(object, 1), 2); /* MetaspaceContext::_vslist, and its _first_node */
}

/* A VirtualSpaceNode starts with the next one. This is where its base and size are. */
static size_t reserved_space_index(void)
{
    if (jvm.jdk_version >= FIRST_ELASTIC_METASPACE_JDK) {
        return 1;
    }
    return jvm.jdk_version > 8 ? 2 : 3;
}

static bool list_nodes(uintptr_t node, void (*add)(uintptr_t, uintptr_t, enum memory_part))
{
    for (int count = 0; node != 0 && count < MAX_NODES; count++) {
        uintptr_t words[MAX_NODE_WORDS];
        if (!fault_copy(words, node, sizeof words)) {
            return false;
        }
        uintptr_t base = words[reserved_space_index()];
        uintptr_t size = words[reserved_space_index() + 1];
        if (base == 0 || size == 0 || size > MAX_NODE_BYTES ||
            (base | size) % RANGE_ALIGNMENT != 0) {
            return false;
        }
        add(base, base + size, PART_METASPACE);
        node = words[0];
    }
    return node == 0;
}

bool jvm_memory_list(void (*add)(uintptr_t start, uintptr_t end, enum memory_part part))
{
    if (!is_zgc) {
        add(heap_start, heap_end, PART_HEAP);
    }
    add(layout.code.start, layout.code.end, PART_CODE_CACHE);
    uintptr_t first = first_node(list_variables[OTHER_LIST]);
    return first != 0 && list_nodes(first, add) &&
           list_nodes(first_node(list_variables[CLASS_LIST]), add);
}

int64_t jvm_memory_metaspace_used_bytes(void)
{
    const void *counter = perf_counter_find("sun.gc.metaspace.used");
    return counter != NULL ? perf_counter_read(counter) : -1;
}

int64_t jvm_memory_direct_bytes(JNIEnv *env)
{
    static struct boot_field reserved = {&bits, "RESERVED_MEMORY",
                                         .signature = "Ljava/util/concurrent/atomic/AtomicLong;"};
    static struct boot_field value = {&atomic_long, "value", .signature = "J"};
    if (!boot_class_is_ready(env, &bits)) {
        return bits.class != NULL ? 0 : -1;
    }
    /* Asking for a field that is not there would allocate an error. */
    reserved.name = jvm.jdk_version >= 11 ? reserved.name : "reservedMemory";
    jobject counter = boot_field_static_object(env, &reserved);
    jfieldID field = counter != NULL ? boot_field_id(env, &value) : NULL;
    int64_t bytes = field != NULL ? (*env)->GetLongField(env, counter, field) : -1;
    (*env)->DeleteLocalRef(env, counter);
    return bytes;
}
