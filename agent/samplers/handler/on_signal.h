/* The handler of the sampling signal, which CPU timers and the wall sampler both send. */
#ifndef AGENT_SAMPLERS_HANDLER_ON_SIGNAL_H
#define AGENT_SAMPLERS_HANDLER_ON_SIGNAL_H

#include <signal.h>
#include <stdint.h>

#define MAX_PERF_FILE 65536

/* A timer's signal carries its thread's slot index. A perf event's carries its descriptor. */
extern uint16_t slot_of_perf_file[MAX_PERF_FILE];
extern int64_t cpu_interval_ns;

void on_signal(int number, siginfo_t *info, void *context);

#endif
