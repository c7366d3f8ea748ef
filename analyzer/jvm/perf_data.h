/* The counters that HotSpot shares in /tmp/hsperfdata_USER/PID. */
#ifndef ANALYZER_JVM_PERF_DATA_H
#define ANALYZER_JVM_PERF_DATA_H

#include <stddef.h>
#include <stdint.h>

/* The text of the string counter `name`, which lies inside `data`; or NULL. Trusts no byte. */
const char *perf_data_string(const char *data, size_t size, const char *name);

/* The value of the numeric counter `name`, or -1. */
int64_t perf_data_number(const char *data, size_t size, const char *name);

#endif
