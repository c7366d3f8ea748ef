/*
 * The types that other tools expect of a profile, for jfr_writer. Each has the fields, in the
 * order, that the JDK or async-profiler gives it, as some readers go by position.
 */
#ifndef JFR_JDK_TYPES_H
#define JFR_JDK_TYPES_H

#include "jfr/writer.h"

/* Our own events. A weight comes just before a sample whose own fields cannot say what it stands
 * for, or which request it belongs to. */
#define JFR_WEIGHT_EVENT "jvmprof.Weight"
#define JFR_MEMORY_LEVEL_EVENT "jvmprof.MemoryLevel"
#define JFR_NATIVE_IN_USE_EVENT "jvmprof.NativeInUse"
#define JFR_REQUEST_EVENT "jvmprof.Request"
#define JFR_REQUEST_STATISTICS_EVENT "jvmprof.RequestStatistics"

enum jfr_jdk_type {
    JFR_SYMBOL,
    JFR_MODULE,
    JFR_PACKAGE,
    JFR_CLASS_LOADER,
    JFR_CLASS,
    JFR_METHOD,
    JFR_FRAME_TYPE,
    JFR_STACK_FRAME,
    JFR_STACK_TRACE,
    JFR_THREAD,
    JFR_THREAD_STATE,
    JFR_GC_NAME,
    JFR_GC_CAUSE,
    JFR_GC_WHEN,
    JFR_VIRTUAL_SPACE,
    JFR_WEIGHT,
    JFR_EXECUTION_SAMPLE,
    JFR_WALL_CLOCK_SAMPLE,
    JFR_ALLOCATION_IN_NEW_TLAB,
    JFR_ALLOCATION_OUTSIDE_TLAB,
    JFR_ALLOCATION_SAMPLE,
    JFR_LIVE_OBJECT,
    JFR_MONITOR_ENTER,
    JFR_THREAD_PARK,
    JFR_GARBAGE_COLLECTION,
    JFR_YOUNG_GARBAGE_COLLECTION,
    JFR_OLD_GARBAGE_COLLECTION,
    JFR_G1_GARBAGE_COLLECTION,
    JFR_GC_PHASE_PAUSE,
    JFR_GC_PHASE_CONCURRENT,
    JFR_GC_HEAP_SUMMARY,
    JFR_GC_HEAP_MEMORY_USAGE,
    JFR_GC_CONFIGURATION,
    JFR_SAFEPOINT_BEGIN,
    JFR_EXECUTE_VM_OPERATION,
    JFR_CPU_LOAD,
    JFR_CPU_INFORMATION,
    JFR_JVM_INFORMATION,
    JFR_ACTIVE_SETTING,
    JFR_REQUEST,
    JFR_REQUEST_STATISTICS,
    JFR_MALLOC,
    JFR_NATIVE_IN_USE,
    JFR_RESIDENT_SET_SIZE,
    JFR_DIRECT_BUFFER_STATISTICS,
    JFR_MEMORY_LEVEL,
    JFR_JDK_TYPE_COUNT,
};

extern const struct jfr_type_spec JFR_JDK_TYPES[JFR_JDK_TYPE_COUNT];

#endif
