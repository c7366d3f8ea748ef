/* JVMTI announces Java threads. The GC's, the compilers' and native threads are found in /proc. */
#ifndef AGENT_SAMPLERS_THREAD_FINDER_H
#define AGENT_SAMPLERS_THREAD_FINDER_H

#include <stdbool.h>

/*
 * Looks for threads that have started or ended, if the kernel's count is not the one known. With
 * `is_thorough` it looks in any case, as a start and an end cancel out in the count.
 */
void thread_finder_scan(bool is_thorough);

#endif
