/* How a recording was made, as setting_events.c reads it. The functions run for every sample. */
#ifndef ANALYZER_FORMATS_JFR_SETTINGS_H
#define ANALYZER_FORMATS_JFR_SETTINGS_H

#include "analyzer/formats/jfr/decode.h"
#include "base/units.h"

/* The writers' defaults. */
#define JDK_SAMPLE_INTERVAL_NS (20 * NS_PER_MILLISECOND)
#define PROFILER_CPU_INTERVAL_NS (10 * NS_PER_MILLISECOND)
#define PROFILER_WALL_INTERVAL_NS (50 * NS_PER_MILLISECOND)

/* The JDK writes at most `events` of a type in each window. */
struct throttle {
    int64_t events;
    int64_t window_ns;
    uint32_t text; /* string: the setting, such as "100/s" */
};

/* A number is 0 if the recording does not give it. */
struct settings {
    int64_t sample_interval; /* of execution samples: nanoseconds, or a counter's events */
    int64_t wall_interval_ns;
    int64_t alloc_interval_bytes;
    int64_t malloc_interval_bytes;
    bool has_wall;   /* async-profiler: beside its main event */
    bool is_wall;    /* async-profiler: as its main event */
    bool is_counter; /* async-profiler: its main event is not time */
    struct throttle throttles[MAX_SAMPLE_TYPES];
};

/* The interval of CPU samples, or the writer's default. */
static inline int64_t settings_cpu_interval(const struct settings *settings, enum writer writer)
{
    if (settings->sample_interval > 0) {
        return settings->sample_interval;
    }
    if (writer == WRITER_JDK) {
        return JDK_SAMPLE_INTERVAL_NS;
    }
    return settings->is_counter ? 1 : PROFILER_CPU_INTERVAL_NS;
}

/* The interval of a profiler's wall samples, or its default. */
static inline int64_t settings_wall_interval_ns(const struct settings *settings)
{
    if (settings->wall_interval_ns > 0) {
        return settings->wall_interval_ns;
    }
    bool is_main_interval = settings->is_wall && settings->sample_interval > 0;
    return is_main_interval ? settings->sample_interval : PROFILER_WALL_INTERVAL_NS;
}

#endif
