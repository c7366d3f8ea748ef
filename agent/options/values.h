/* Reads the value of an option. Letter case and the locale do not matter. */
#ifndef AGENT_OPTIONS_VALUES_H
#define AGENT_OPTIONS_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Each of these returns false, and leaves `out` alone, unless the whole text has its form. */

/* "on" or "off", and the usual synonyms. */
bool value_switch(const char *text, bool *out);

/* A whole number. */
bool value_count(const char *text, int64_t *out);

/* "1.5s" or "100us", as nanoseconds. Only 0 may lack its unit. */
bool value_duration(const char *text, int64_t *out);

/* "512k", "64MiB" or "4096", as bytes. Units are powers of 1024. */
bool value_size(const char *text, int64_t *out);

/* "SIGPROF", "rtmin+2" or "27", if it is a signal that the JVM can do without. */
bool value_signal(const char *text, int64_t *out);

#endif
