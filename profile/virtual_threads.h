/* How a recording shows the virtual threads that are on no carrier. */
#ifndef PROFILE_VIRTUAL_THREADS_H
#define PROFILE_VIRTUAL_THREADS_H

/* The label `thread` of all their samples. One that is "running" waits for a carrier. */
#define UNMOUNTED_THREADS_NAME "unmounted virtual threads"

#endif
