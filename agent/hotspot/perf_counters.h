/* HotSpot's performance counters, the ones that jstat shows. -XX:-UsePerfData removes them all. */
#ifndef AGENT_HOTSPOT_PERF_COUNTERS_H
#define AGENT_HOTSPOT_PERF_COUNTERS_H

#include <stdint.h>

/* The address of a counter's value, an int64_t or a string, or NULL. It stays valid. */
const void *perf_counter_find(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The value of a numeric counter, or 0 for NULL. */
static inline int64_t perf_counter_read(const void *counter)
{
    return counter != 0 ? *(const volatile int64_t *)counter : 0;
}

/* The number of classes that are loaded now, or -1. */
int64_t perf_loaded_classes(void);

/* When the JVM started, in nanoseconds since the epoch, or 0. */
int64_t perf_start_epoch_ns(void);

#endif
