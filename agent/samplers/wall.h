#ifndef AGENT_SAMPLERS_WALL_H
#define AGENT_SAMPLERS_WALL_H

#include <stdint.h>

#include "agent/threads/handler/thread_slot.h"

/* The CPU time that the wall sampler's thread has used in this recording. */
int64_t wall_sampler_cpu_ns(void);

/* A thread calls these around Unsafe.park, with its slot or NULL. */
void wall_note_park(struct thread_slot *slot);
void wall_note_return_from_park(struct thread_slot *slot);

#endif
