#include "agent/hotspot/perf_counters.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "agent/core/handler/clock.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/vm_tables.h"

static struct {
    bool is_looked_up;
    uintptr_t prologue;
    int first_entry, entry_count, length, name, value;
} memory;

static void look_up_memory(void)
{
    memory.is_looked_up = true;
    memory.first_entry = vm_field_offset("PerfDataPrologue::entry_offset");
    memory.entry_count = vm_field_offset("PerfDataPrologue::num_entries");
    memory.length = vm_field_offset("PerfDataEntry::entry_length");
    memory.name = vm_field_offset("PerfDataEntry::name_offset");
    memory.value = vm_field_offset("PerfDataEntry::data_offset");
    if (memory.first_entry != ABSENT && memory.entry_count != ABSENT && memory.length != ABSENT &&
        memory.name != ABSENT && memory.value != ABSENT) {
        memory.prologue = vm_static_word("PerfMemory::_prologue");
    }
}

const void *perf_counter_find(const char *format, ...)
{
    if (!memory.is_looked_up) {
        look_up_memory();
    }
    if (memory.prologue == 0) {
        return NULL;
    }
    char name[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);

    uintptr_t entry = memory.prologue + load_int(memory.prologue, memory.first_entry);
    for (int left = load_int(memory.prologue, memory.entry_count); left > 0; left--) {
        if (strcmp((const char *)entry + load_int(entry, memory.name), name) == 0) {
            return (const char *)entry + load_int(entry, memory.value);
        }
        entry += (uintptr_t)load_int(entry, memory.length);
    }
    return NULL;
}

static int64_t class_count(const char *name)
{
    return perf_counter_read(perf_counter_find("java.cls.%sClasses", name));
}

int64_t perf_loaded_classes(void)
{
    int64_t loaded = class_count("loaded") + class_count("sharedLoaded");
    return loaded > 0 ? loaded - class_count("unloaded") - class_count("sharedUnloaded") : -1;
}

int64_t perf_start_epoch_ns(void)
{
    return perf_counter_read(perf_counter_find("sun.rt.createVmBeginTime")) * NS_PER_MILLISECOND;
}
