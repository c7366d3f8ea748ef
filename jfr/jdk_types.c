#include "jfr/jdk_types.h"

#define APPLICATION "Java Application"
#define VIRTUAL_MACHINE "Java Virtual Machine"
#define STRING "java.lang.String"

/* clang-format off */
#define FIELDS(...) (const struct jfr_field_spec[]){__VA_ARGS__, {0}}
#define PLAIN(name, type, label) {name, type, label, JFR_INLINE, JFR_NO_UNIT}
#define POOLED(name, type, label) {name, type, label, JFR_POOLED, JFR_NO_UNIT}
#define MEASURE(name, label, unit) {name, "long", label, JFR_INLINE, unit}

#define START MEASURE("startTime", "Start Time", JFR_TIME_TICKS)
#define DURATION MEASURE("duration", "Duration", JFR_SPAN_TICKS)
#define THREAD POOLED("eventThread", "java.lang.Thread", "Event Thread")
#define STACK POOLED("stackTrace", "jdk.types.StackTrace", "Stack Trace")
#define GC_ID PLAIN("gcId", "int", "GC Identifier")
#define ALLOCATION START, THREAD, STACK, POOLED("objectClass", "java.lang.Class", "Object Class")

const struct jfr_type_spec JFR_JDK_TYPES[JFR_JDK_TYPE_COUNT] = {
    [JFR_SYMBOL] = {
        "jdk.types.Symbol", "Symbol", NULL,
        .fields = FIELDS(PLAIN("string", STRING, "String")),
        .is_simple = true,
    },
    [JFR_MODULE] = {
        "jdk.types.Module", "Module", NULL,
        .fields = FIELDS(POOLED("name", "jdk.types.Symbol", "Name")),
    },
    [JFR_PACKAGE] = {
        "jdk.types.Package", "Package", NULL,
        .fields = FIELDS(POOLED("name", "jdk.types.Symbol", "Name"),
                         POOLED("module", "jdk.types.Module", "Module")),
    },
    [JFR_CLASS_LOADER] = {
        "jdk.types.ClassLoader", "Java Class Loader", NULL,
        .fields = FIELDS(POOLED("type", "java.lang.Class", "Type"),
                         POOLED("name", "jdk.types.Symbol", "Name")),
    },
    [JFR_CLASS] = {
        "java.lang.Class", "Java Class", NULL,
        .fields = FIELDS(POOLED("classLoader", "jdk.types.ClassLoader", "Class Loader"),
                         POOLED("name", "jdk.types.Symbol", "Name"),
                         POOLED("package", "jdk.types.Package", "Package"),
                         PLAIN("modifiers", "int", "Access Modifiers")),
    },
    [JFR_METHOD] = {
        "jdk.types.Method", "Java Method", NULL,
        .fields = FIELDS(POOLED("type", "java.lang.Class", "Type"),
                         POOLED("name", "jdk.types.Symbol", "Name"),
                         POOLED("descriptor", "jdk.types.Symbol", "Descriptor"),
                         PLAIN("modifiers", "int", "Access Modifiers"),
                         PLAIN("hidden", "boolean", "Hidden")),
    },
    [JFR_FRAME_TYPE] = {
        "jdk.types.FrameType", "Frame Type", NULL,
        .fields = FIELDS(PLAIN("description", STRING, "Description")),
        .is_simple = true,
    },
    [JFR_STACK_FRAME] = {
        "jdk.types.StackFrame", "Stack Frame", NULL,
        .fields = FIELDS(POOLED("method", "jdk.types.Method", "Java Method"),
                         PLAIN("lineNumber", "int", "Line Number"),
                         PLAIN("bytecodeIndex", "int", "Bytecode Index"),
                         POOLED("type", "jdk.types.FrameType", "Frame Type")),
    },
    [JFR_STACK_TRACE] = {
        "jdk.types.StackTrace", "Stack Trace", NULL,
        .fields = FIELDS(PLAIN("truncated", "boolean", "Truncated"),
                         {"frames", "jdk.types.StackFrame", "Stack Frames", JFR_ARRAY, JFR_NO_UNIT}),
    },
    [JFR_THREAD] = {
        "java.lang.Thread", "Thread", NULL,
        .fields = FIELDS(PLAIN("osName", STRING, "OS Thread Name"),
                         PLAIN("osThreadId", "long", "OS Thread Id"),
                         PLAIN("javaName", STRING, "Java Thread Name"),
                         PLAIN("javaThreadId", "long", "Java Thread Id")),
    },
    [JFR_THREAD_STATE] = {
        "jdk.types.ThreadState", "Java Thread State", NULL,
        .fields = FIELDS(PLAIN("name", STRING, "Name")),
        .is_simple = true,
    },
    [JFR_GC_NAME] = {
        "jdk.types.GCName", "GC Name", NULL,
        .fields = FIELDS(PLAIN("name", STRING, "Name")),
        .is_simple = true,
    },
    [JFR_GC_CAUSE] = {
        "jdk.types.GCCause", "GC Cause", NULL,
        .fields = FIELDS(PLAIN("cause", STRING, "Cause")),
        .is_simple = true,
    },
    [JFR_GC_WHEN] = {
        "jdk.types.GCWhen", "GC When", NULL,
        .fields = FIELDS(PLAIN("when", STRING, "When")),
        .is_simple = true,
    },
    [JFR_VIRTUAL_SPACE] = {
        "jdk.types.VirtualSpace", "Virtual Space", NULL,
        .fields = FIELDS(PLAIN("start", "long", "Start Address"),
                         PLAIN("committedEnd", "long", "Committed End Address"),
                         MEASURE("committedSize", "Committed Size", JFR_BYTES),
                         PLAIN("reservedEnd", "long", "Reserved End Address"),
                         MEASURE("reservedSize", "Reserved Size", JFR_BYTES)),
    },
    [JFR_WEIGHT] = {
        JFR_WEIGHT_EVENT, "Weight of the Next Sample", "jvmprof",
        .fields = FIELDS(START,
                         PLAIN("value", "long", "Nanoseconds or Bytes"),
                         PLAIN("count", "long", "Objects or Waits"),
                         PLAIN("request", "long", "Request Identifier")),
    },
    [JFR_EXECUTION_SAMPLE] = {
        "jdk.ExecutionSample", "Method Profiling Sample", VIRTUAL_MACHINE,
        .fields = FIELDS(START,
                         POOLED("sampledThread", "java.lang.Thread", "Thread"),
                         STACK,
                         POOLED("state", "jdk.types.ThreadState", "Thread State")),
    },
    [JFR_WALL_CLOCK_SAMPLE] = {
        "profiler.WallClockSample", "Wall Clock Sample", VIRTUAL_MACHINE,
        .fields = FIELDS(START,
                         POOLED("sampledThread", "java.lang.Thread", "Thread"),
                         STACK,
                         POOLED("state", "jdk.types.ThreadState", "Thread State"),
                         PLAIN("samples", "int", "Samples"),
                         MEASURE("timeSpan", "Time Span", JFR_SPAN_TICKS)),
    },
    [JFR_ALLOCATION_IN_NEW_TLAB] = {
        "jdk.ObjectAllocationInNewTLAB", "Allocation in new TLAB", APPLICATION,
        .fields = FIELDS(ALLOCATION,
                         MEASURE("allocationSize", "Allocation Size", JFR_BYTES),
                         MEASURE("tlabSize", "TLAB Size", JFR_BYTES)),
    },
    [JFR_ALLOCATION_OUTSIDE_TLAB] = {
        "jdk.ObjectAllocationOutsideTLAB", "Allocation outside TLAB", APPLICATION,
        .fields = FIELDS(ALLOCATION,
                         MEASURE("allocationSize", "Allocation Size", JFR_BYTES)),
    },
    [JFR_ALLOCATION_SAMPLE] = {
        "jdk.ObjectAllocationSample", "Object Allocation Sample", APPLICATION,
        .fields = FIELDS(ALLOCATION,
                         MEASURE("weight", "Sample Weight", JFR_BYTES)),
    },
    [JFR_LIVE_OBJECT] = {
        "profiler.LiveObject", "Live Object", APPLICATION,
        .fields = FIELDS(ALLOCATION,
                         MEASURE("allocationSize", "Allocation Size", JFR_BYTES),
                         MEASURE("allocationTime", "Allocation Time", JFR_TIME_TICKS)),
    },
    [JFR_MONITOR_ENTER] = {
        "jdk.JavaMonitorEnter", "Java Monitor Blocked", APPLICATION,
        .fields = FIELDS(START, DURATION, THREAD, STACK,
                         POOLED("monitorClass", "java.lang.Class", "Monitor Class"),
                         POOLED("previousOwner", "java.lang.Thread", "Previous Monitor Owner"),
                         PLAIN("address", "long", "Monitor Address")),
    },
    [JFR_THREAD_PARK] = {
        "jdk.ThreadPark", "Java Thread Park", APPLICATION,
        .fields = FIELDS(START, DURATION, THREAD, STACK,
                         POOLED("parkedClass", "java.lang.Class", "Class Parked On"),
                         MEASURE("timeout", "Park Timeout", JFR_SPAN_TICKS),
                         MEASURE("until", "Park Until", JFR_TIME_EPOCH_MS),
                         PLAIN("address", "long", "Address of Object Parked")),
    },
    [JFR_GARBAGE_COLLECTION] = {
        "jdk.GarbageCollection", "Garbage Collection", VIRTUAL_MACHINE,
        .fields = FIELDS(START, DURATION, GC_ID,
                         POOLED("name", "jdk.types.GCName", "Name"),
                         POOLED("cause", "jdk.types.GCCause", "Cause"),
                         MEASURE("sumOfPauses", "Sum of Pauses", JFR_SPAN_TICKS),
                         MEASURE("longestPause", "Longest Pause", JFR_SPAN_TICKS)),
    },
    [JFR_YOUNG_GARBAGE_COLLECTION] = {
        "jdk.YoungGarbageCollection", "Young Garbage Collection", VIRTUAL_MACHINE,
        .fields = FIELDS(START, DURATION, GC_ID),
    },
    [JFR_OLD_GARBAGE_COLLECTION] = {
        "jdk.OldGarbageCollection", "Old Garbage Collection", VIRTUAL_MACHINE,
        .fields = FIELDS(START, DURATION, GC_ID),
    },
    [JFR_G1_GARBAGE_COLLECTION] = {
        "jdk.G1GarbageCollection", "G1 Garbage Collection", VIRTUAL_MACHINE,
        .fields = FIELDS(START, DURATION, GC_ID,
                         PLAIN("type", STRING, "Type")),
    },
    [JFR_GC_PHASE_PAUSE] = {
        "jdk.GCPhasePause", "GC Phase Pause", VIRTUAL_MACHINE,
        .fields = FIELDS(START, DURATION, THREAD, GC_ID,
                         PLAIN("name", STRING, "Name")),
    },
    [JFR_GC_PHASE_CONCURRENT] = {
        "jdk.GCPhaseConcurrent", "GC Phase Concurrent", VIRTUAL_MACHINE,
        .fields = FIELDS(START, DURATION, THREAD, GC_ID,
                         PLAIN("name", STRING, "Name")),
    },
    [JFR_GC_HEAP_SUMMARY] = {
        "jdk.GCHeapSummary", "Heap Summary", VIRTUAL_MACHINE,
        .fields = FIELDS(START, GC_ID,
                         POOLED("when", "jdk.types.GCWhen", "When"),
                         PLAIN("heapSpace", "jdk.types.VirtualSpace", "Heap Space"),
                         MEASURE("heapUsed", "Heap Used", JFR_BYTES)),
    },
    [JFR_GC_HEAP_MEMORY_USAGE] = {
        "jdk.GCHeapMemoryUsage", "GC Heap Memory Usage", VIRTUAL_MACHINE,
        .fields = FIELDS(START,
                         MEASURE("used", "Used", JFR_BYTES),
                         MEASURE("committed", "Committed", JFR_BYTES),
                         MEASURE("max", "Max", JFR_BYTES)),
    },
    [JFR_GC_CONFIGURATION] = {
        "jdk.GCConfiguration", "GC Configuration", VIRTUAL_MACHINE,
        .fields = FIELDS(START,
                         POOLED("youngCollector", "jdk.types.GCName", "Young Garbage Collector"),
                         POOLED("oldCollector", "jdk.types.GCName", "Old Garbage Collector")),
    },
    [JFR_SAFEPOINT_BEGIN] = {
        "jdk.SafepointBegin", "Safepoint Begin", VIRTUAL_MACHINE,
        .fields = FIELDS(START, DURATION, PLAIN("safepointId", "long", "Safepoint Identifier")),
    },
    [JFR_EXECUTE_VM_OPERATION] = {
        "jdk.ExecuteVMOperation", "VM Operation", VIRTUAL_MACHINE,
        .fields = FIELDS(START, DURATION,
                         PLAIN("operation", STRING, "Operation"),
                         PLAIN("safepoint", "boolean", "At Safepoint"),
                         PLAIN("blocking", "boolean", "Caller Blocked"),
                         POOLED("caller", "java.lang.Thread", "Caller"),
                         PLAIN("safepointId", "long", "Safepoint Identifier")),
    },
    [JFR_CPU_LOAD] = {
        "jdk.CPULoad", "CPU Load", "Operating System",
        .fields = FIELDS(START,
                         {"jvmUser", "float", "JVM User", JFR_INLINE, JFR_SHARE},
                         {"jvmSystem", "float", "JVM System", JFR_INLINE, JFR_SHARE},
                         {"machineTotal", "float", "Machine Total", JFR_INLINE, JFR_SHARE}),
    },
    [JFR_CPU_INFORMATION] = {
        "jdk.CPUInformation", "CPU Information", "Operating System",
        .fields = FIELDS(START,
                         PLAIN("hwThreads", "int", "Hardware Threads"),
                         PLAIN("cores", "int", "Cores")),
    },
    [JFR_JVM_INFORMATION] = {
        "jdk.JVMInformation", "JVM Information", VIRTUAL_MACHINE,
        .fields = FIELDS(START,
                         PLAIN("jvmName", STRING, "JVM Name"),
                         PLAIN("jvmVersion", STRING, "JVM Version"),
                         PLAIN("jvmArguments", STRING, "JVM Command Line Arguments"),
                         PLAIN("jvmFlags", STRING, "JVM Settings File Arguments"),
                         PLAIN("javaArguments", STRING, "Java Application Arguments"),
                         MEASURE("jvmStartTime", "JVM Start Time", JFR_TIME_EPOCH_MS),
                         PLAIN("pid", "long", "Process Identifier")),
    },
    [JFR_ACTIVE_SETTING] = {
        "jdk.ActiveSetting", "Recording Setting", "Flight Recorder",
        .fields = FIELDS(START,
                         PLAIN("id", "long", "Event Id"),
                         PLAIN("name", STRING, "Setting Name"),
                         PLAIN("value", STRING, "Setting Value")),
    },
    [JFR_REQUEST] = {
        JFR_REQUEST_EVENT, "Request", "jvmprof",
        .fields = FIELDS(START, DURATION, THREAD,
                         POOLED("name", "jdk.types.Symbol", "Name"),
                         PLAIN("id", "long", "Request Identifier"),
                         PLAIN("failed", "boolean", "Failed"),
                         MEASURE("cpuTime", "CPU Time", JFR_SPAN_TICKS),
                         MEASURE("allocated", "Allocated", JFR_BYTES),
                         PLAIN("traceId", STRING, "Trace Identifier")),
    },
    [JFR_REQUEST_STATISTICS] = {
        JFR_REQUEST_STATISTICS_EVENT, "Request Statistics", "jvmprof",
        .fields = FIELDS(START, DURATION,
                         POOLED("name", "jdk.types.Symbol", "Name"),
                         PLAIN("count", "long", "Requests"),
                         PLAIN("errors", "long", "Failed Requests"),
                         MEASURE("latency", "Total Latency", JFR_SPAN_TICKS),
                         MEASURE("maxLatency", "Longest Latency", JFR_SPAN_TICKS),
                         MEASURE("cpuTime", "Total CPU Time", JFR_SPAN_TICKS),
                         MEASURE("allocated", "Total Allocated", JFR_BYTES),
                         MEASURE("cpuTimeNorm", "Root Sum of Squares of CPU Time", JFR_SPAN_TICKS),
                         MEASURE("allocatedNorm", "Root Sum of Squares of Allocated", JFR_BYTES),
                         PLAIN("asynchronous", "long", "Asynchronous Requests"),
                         MEASURE("unfollowed", "Time on No Followed Thread", JFR_SPAN_TICKS),
                         PLAIN("latencies", STRING, "Histogram, as NANOSECONDS:REQUESTS")),
    },
    [JFR_MALLOC] = {
        "profiler.Malloc", "malloc", VIRTUAL_MACHINE,
        .fields = FIELDS(START, THREAD, STACK,
                         PLAIN("address", "long", "Address"),
                         MEASURE("size", "Size", JFR_BYTES)),
    },
    [JFR_NATIVE_IN_USE] = {
        JFR_NATIVE_IN_USE_EVENT, "Native Memory in Use", "jvmprof",
        .fields = FIELDS(START, THREAD, STACK,
                         MEASURE("size", "Size", JFR_BYTES),
                         MEASURE("allocationTime", "Mean Allocation Time", JFR_TIME_TICKS)),
    },
    [JFR_RESIDENT_SET_SIZE] = {
        "jdk.ResidentSetSize", "Resident Set Size", VIRTUAL_MACHINE,
        .fields = FIELDS(START,
                         MEASURE("size", "Resident Set Size", JFR_BYTES),
                         MEASURE("peak", "Resident Set Size Peak Value", JFR_BYTES)),
    },
    [JFR_DIRECT_BUFFER_STATISTICS] = {
        "jdk.DirectBufferStatistics", "Direct Buffer Statistics", APPLICATION,
        .fields = FIELDS(START,
                         MEASURE("maxCapacity", "Maximum Capacity", JFR_BYTES),
                         PLAIN("count", "long", "Count"),
                         MEASURE("totalCapacity", "Total Capacity", JFR_BYTES),
                         MEASURE("memoryUsed", "Memory Used", JFR_BYTES)),
    },
    [JFR_MEMORY_LEVEL] = {
        JFR_MEMORY_LEVEL_EVENT, "Memory Level", "jvmprof",
        .fields = FIELDS(START,
                         POOLED("name", "jdk.types.Symbol", "Gauge"),
                         PLAIN("value", "long", "Value")),
    },
};
/* clang-format on */
