/* Tells from outside whether a native thread's stack has room for a signal. */
#ifndef AGENT_NATIVE_THREAD_STACK_H
#define AGENT_NATIVE_THREAD_STACK_H

#include <stdbool.h>
#include <sys/types.h>

/* Learns where glibc keeps the bounds of a thread's stack. Returns false if it could not. */
bool thread_stack_learn(void);

/*
 * False if the thread's stack is small, has been nearly full, or is not known, as in a thread that
 * has hardly run or that glibc did not start. Always true unless thread_stack_learn succeeded.
 */
bool thread_stack_has_room(pid_t tid);

#endif
