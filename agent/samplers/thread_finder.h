/* JVMTI announces Java threads. The GC's, the compilers' and native threads are found in /proc. */
#ifndef AGENT_SAMPLERS_THREAD_FINDER_H
#define AGENT_SAMPLERS_THREAD_FINDER_H

#include <stdbool.h>

/* Looks in /proc. Unless `is_thorough`, only if the number of threads is not the one known. */
void thread_finder_scan(bool is_thorough);

#endif
