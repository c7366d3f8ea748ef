/*
 * What the JVM has taken from malloc, by the counters of its Native Memory Tracking. They are read
 * in place: the diagnostic command would allocate in the heap, and on some JDKs stop all threads.
 */
#ifndef AGENT_HOTSPOT_NATIVE_TRACKING_H
#define AGENT_HOTSPOT_NATIVE_TRACKING_H

#include <stdint.h>

#define MAX_TRACKED_CATEGORIES 48
#define CATEGORY_NAME_SIZE 40

struct native_tracking {
    int count;
    struct {
        const char *name; /* as jcmd prints it; valid for good */
        int64_t bytes;
    } categories[MAX_TRACKED_CATEGORIES];
};

/* Before the first reading. */
void native_tracking_open(void);

/* Gives no categories if tracking is off or its counters are not understood. */
void native_tracking_read(struct native_tracking *tracking);

#endif
