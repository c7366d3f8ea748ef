/* The JFR events that are not samples. Each is read by the names of its fields. */
#ifndef ANALYZER_FORMATS_JFR_HANDLERS_H
#define ANALYZER_FORMATS_JFR_HANDLERS_H

#include "jfr/value.h"

struct merge;

struct event_handler {
    const char *name;
    void (*handle)(struct merge *merge, struct jfr_value event);
};

/* Each ends with a row without a name. */
extern const struct event_handler CALL_HANDLERS[];
extern const struct event_handler EXPORTED_REQUEST_HANDLERS[];
extern const struct event_handler GC_HANDLERS[];
extern const struct event_handler JVM_HANDLERS[];
extern const struct event_handler MEMORY_HANDLERS[];
extern const struct event_handler SETTINGS_HANDLERS[];

/* Returns NULL for an event that no handler reads. */
const struct event_handler *event_handler_named(const char *name);

#endif
