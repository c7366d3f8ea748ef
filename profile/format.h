/* The names and numbers that the writer and the reader of a recording agree on. */
#ifndef PROFILE_FORMAT_H
#define PROFILE_FORMAT_H

#define FORMAT_VERSION 2

/* A line's hash in Function.line_hash. The masked bits depend only on what it calls and allocates.
 */
#define LINE_HASH_SIZE 2
#define LINE_SHAPE_MASK 0x3FU

/* Keys of labels. */
#define FORMAT_LABEL_THREAD "thread"
#define FORMAT_LABEL_STATE "state"
#define FORMAT_LABEL_CLASS "class"
#define FORMAT_LABEL_TLAB "tlab"
#define FORMAT_LABEL_TIER "tier"           /* of a CPU sample: see tiers.h */
#define FORMAT_LABEL_REQUEST "request"     /* the request's name, on its samples and its record */
#define FORMAT_LABEL_ERROR "error"         /* "true", on the record of a request that failed */
#define FORMAT_LABEL_OPERATION "operation" /* of a safepoint */
#define FORMAT_LABEL_HOST "host"           /* from JFR: the other end of a socket */
#define FORMAT_LABEL_PATH "path"           /* from JFR: a file */
#define FORMAT_LABEL_PINNED "pinned"       /* from JFR: why a virtual thread kept its carrier */

/* Names of gauges. These are levels at the gauge's time. */
#define GAUGE_HEAP_USED "heap.used_bytes"
#define GAUGE_HEAP_COMMITTED "heap.committed_bytes"
#define GAUGE_THREADS "threads" /* Java threads */
#define GAUGE_CLASSES "classes"
#define GAUGE_AGENT_MEMORY "agent.memory_bytes"
/* memory_parts.h has the parts of the resident size. */
#define GAUGE_RESIDENT "memory.resident_bytes"
#define GAUGE_SWAP "memory.swap_bytes"
#define GAUGE_MALLOC_FREE_AGE "memory.malloc_free_age_ns" /* only if that count is not new */
#define GAUGE_TRACKED_PREFIX "nmt."                       /* and a category's name; in bytes */
#define GAUGE_PARTS_COMMITTED                                                                      \
    "memory.parts_committed" /* 1 from JFR, whose parts are not resident */
#define GAUGE_HOST_AVAILABLE "host.available_bytes"
#define GAUGE_CGROUP_MEMORY_LIMIT "cgroup.memory_limit_bytes"
#define GAUGE_CGROUP_MEMORY "cgroup.memory_bytes" /* only under a limit; without the file cache */
#define GAUGE_CGROUP_QUOTA                                                                         \
    "cgroup.quota_millicores" /* it and the other three only under a quota                         \
                               */
/* These are amounts over the time before it. */
#define GAUGE_CGROUP_PERIODS "cgroup.periods"
#define GAUGE_CGROUP_THROTTLED_PERIODS "cgroup.throttled_periods"
#define GAUGE_CGROUP_THROTTLED "cgroup.throttled_ns"
#define GAUGE_PROCESS_CPU "process.cpu_ns"
#define GAUGE_AGENT_SAMPLER "agent.sampler_ns" /* at least this, on the application's threads */
#define GAUGE_AGENT_THREADS "agent.thread_ns"  /* CPU of the agent's own threads */
#define GAUGE_LOADED_CLASSES "classes.loaded"
#define GAUGE_COMPILATIONS "jit.compilations"
#define GAUGE_COMPILE_TIME "jit.elapsed_ns" /* from JFR; it includes waiting for a CPU */
#define GAUGE_DEOPTIMIZATIONS "jit.deoptimizations"
/* Safepoints that have no record. Where these gauges are missing, records may be missing too. */
#define GAUGE_UNLISTED_SAFEPOINTS "safepoints.unlisted"
#define GAUGE_UNLISTED_SAFEPOINT_TIME "safepoints.unlisted_ns"

/* Keys of Facts. Numbers are decimal. An interval of 0 means that the sampler is off. */
#define FACT_AGENT_VERSION "agent.version"
#define FACT_RECORDING_ID "recording.id"             /* shared by the files of one rotation */
#define FACT_RECORDING_SEQUENCE "recording.sequence" /* from 0 */
#define FACT_ATTACHED "recording.attached"           /* "true" or "false" */
#define FACT_SERVICE "service"
#define FACT_VERSION "version"
#define FACT_LABEL_PREFIX "label."
#define FACT_HOST "host"
#define FACT_PID "pid"
#define FACT_CPU_COUNT "cpu.count"
#define FACT_CPU_INTERVAL "cpu.interval_ns"
#define FACT_CPU_TIMER "cpu.timer" /* "posix" or "perf" */
#define FACT_WALL_INTERVAL "wall.interval_ns"
#define FACT_ALLOC_INTERVAL "alloc.interval_bytes"
#define FACT_NATIVE_INTERVAL "native.interval_bytes"
#define FACT_LOCK_INTERVAL "lock.interval_ns"
#define FACT_EXCEPTIONS "exceptions.counted" /* 1 or 0 */
#define FACT_LIVE "live"                     /* "on" or "off" */
#define FACT_GC "gc"                         /* "on" or "off" */
#define FACT_REQUESTS "requests"             /* "on" or "off" */
/* Set by the reader of version 1, whose lock waits count wholly in the window where they end. */
#define FACT_LOCK_AT_END "lock.counted_at_end"
/* Set by the JFR reader. */
#define FACT_PINS_LABELLED "pinned.labelled" /* only wall time with that label is pinned */
#define FACT_UNUSED_PREFIX "unused."         /* and an event type: its count, the largest first */
#define FACT_WALKER "walker"
#define FACT_JVM_NAME "jvm.name"
#define FACT_JVM_VERSION "jvm.version"
#define FACT_JVM_HOME "jvm.home"
#define FACT_JVM_MAIN "jvm.main"         /* the main class or jar, without its arguments */
#define FACT_JVM_START "jvm.start_ns"    /* when its uptime was 0, since the epoch */
#define FACT_GC_COLLECTOR "gc.collector" /* Serial, Parallel, CMS, G1, ZGC, Shenandoah, Epsilon */
#define FACT_GC_MAX_HEAP "gc.max_heap_bytes"
#define FACT_GC_REGION "gc.region_bytes" /* G1 */

#endif
