#include "agent/hotspot/safepoint_hook.h"

#include <stdatomic.h>

#include "agent/core/handler/clock.h"
#include "agent/hotspot/code_patch.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/vm_tables.h"

/* A C++ object points this many words into its class's table of virtual functions. */
#define VTABLE_HEADER_WORDS 2
#define MAX_VTABLE_SLOTS 16
/* From this JDK on, the counter of time in safepoints leaves out the time to reach them. */
#define FIRST_JDK_WITH_SEPARATE_TIMES 13

enum {
    BEGIN,
    END,
    HOOK_COUNT,
    CURRENT_OPERATION = HOOK_COUNT,
    OPERATION_NAMES,
    KNOWN_VTABLE,
    KNOWN_TYPE_FUNCTION,
    SYMBOL_COUNT
};

static const char *const SYMBOL_NAMES[SYMBOL_COUNT] = {
    [BEGIN] = "_ZN20SafepointSynchronize5beginEv",
    [END] = "_ZN20SafepointSynchronize3endEv",
    [CURRENT_OPERATION] = "_ZN8VMThread17_cur_vm_operationE",
    [OPERATION_NAMES] = "_ZN12VM_Operation6_namesE",
    [KNOWN_VTABLE] = "_ZTV13VM_ThreadDump",
    [KNOWN_TYPE_FUNCTION] = "_ZNK13VM_ThreadDump4typeEv",
};

typedef void plain_function(void);
typedef int type_function(const void *operation);

struct operation {
    type_function *const *vtable;
};

static uintptr_t symbols[SYMBOL_COUNT];
static struct code_patch patches[HOOK_COUNT];
static int type_slot = ABSENT; /* of VM_Operation::type, among the virtual functions */
static const struct safepoint_listener *listener;
static const void *_Atomic reach_counter;
static const void *count_counter, *time_counter;
static struct safepoint current; /* only the JVM's thread uses it */

static void find_type_slot(void)
{
    if (symbols[KNOWN_VTABLE] == 0 || symbols[KNOWN_TYPE_FUNCTION] == 0 ||
        symbols[CURRENT_OPERATION] == 0 || symbols[OPERATION_NAMES] == 0) {
        return;
    }
    const uintptr_t *slots = (const uintptr_t *)symbols[KNOWN_VTABLE] + VTABLE_HEADER_WORDS;
    int matches = 0;
    for (int i = 0; i < MAX_VTABLE_SLOTS; i++) {
        if (slots[i] == symbols[KNOWN_TYPE_FUNCTION]) {
            type_slot = i;
            matches++;
        }
    }
    /* A linker that merges equal functions may have given another slot the same address. */
    type_slot = matches == 1 ? type_slot : ABSENT;
}

static const char *name_operation(void)
{
    if (type_slot == ABSENT) {
        return NULL;
    }
    const struct operation *operation = *(const struct operation **)symbols[CURRENT_OPERATION];
    if (operation == NULL) {
        return "Cleanup"; /* as later JDKs call the periodic safepoint that has no operation */
    }
    return ((const char **)symbols[OPERATION_NAMES])[operation->vtable[type_slot](operation)];
}

static void on_begin(void)
{
    const void *counter = atomic_load(&reach_counter);
    int64_t reach_before_ns = perf_counter_read(counter);
    current.operation = name_operation();
    current.start_ns = clock_now();
    listener->on_waiting(current.start_ns);
    ((plain_function *)patches[BEGIN].detour.original)();
    listener->on_waiting(0);
    /* The counter is exact. The function also does some housekeeping once all threads stand. */
    current.time_to_reach_ns = counter != NULL ? perf_counter_read(counter) - reach_before_ns
                                               : clock_now() - current.start_ns;
}

static void on_end(void)
{
    int64_t leave_ns = clock_now();
    ((plain_function *)patches[END].detour.original)();
    int64_t end_ns = clock_now();
    /* The safepoint in which the hook was installed has no start. */
    if (current.start_ns != 0) {
        current.length_ns = end_ns - current.start_ns;
        current.time_to_leave_ns = end_ns - leave_ns;
        listener->on_end(&current);
    }
}

static const char *install(jvmtiEnv *jvmti)
{
    vm_symbols_find(SYMBOL_NAMES, symbols, SYMBOL_COUNT);
    if (symbols[BEGIN] == 0 || symbols[END] == 0) {
        return "this libjvm has no symbols";
    }
    find_type_slot();
    patches[BEGIN] = (struct code_patch){.function = symbols[BEGIN], .hook = (uintptr_t)on_begin};
    patches[END] = (struct code_patch){.function = symbols[END], .hook = (uintptr_t)on_end};
    switch (code_patch_apply(jvmti, patches, HOOK_COUNT)) {
    case PATCH_APPLIED:
        return NULL;
    case PATCH_UNKNOWN_CODE:
        return "this JVM's code for them cannot be patched";
    default:
        return "the system forbids changing the JVM's code";
    }
}

const char *safepoint_hook_install(jvmtiEnv *jvmti, const struct safepoint_listener *new_listener)
{
    static const char *obstacle;
    if (listener == NULL) {
        listener = new_listener;
        obstacle = install(jvmti);
    }
    return obstacle;
}

void safepoint_counters_open(void)
{
    count_counter = perf_counter_find("sun.rt.safepoints");
    time_counter = perf_counter_find("sun.rt.safepointTime");
    atomic_store(&reach_counter, perf_counter_find("sun.rt.safepointSyncTime"));
}

struct safepoint_totals safepoint_counters_read(void)
{
    if (count_counter == NULL || time_counter == NULL) {
        return (struct safepoint_totals){-1, -1};
    }
    int64_t stopped_ns = perf_counter_read(time_counter);
    if (layout.jdk_version >= FIRST_JDK_WITH_SEPARATE_TIMES) {
        stopped_ns += perf_counter_read(atomic_load(&reach_counter));
    }
    return (struct safepoint_totals){perf_counter_read(count_counter), stopped_ns};
}
