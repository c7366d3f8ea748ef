/* Writes the samples of virtual threads that are on no carrier, and so have no track. */
#ifndef AGENT_WRITER_UNMOUNTED_SAMPLES_H
#define AGENT_WRITER_UNMOUNTED_SAMPLES_H

#include "agent/samplers/virtual/unmounted.h"
#include "agent/writer/request_samples.h"

/* For an event that passes event_is_of_unmounted_thread. */
void unmounted_sample_write(struct request_samples *samples, const struct event *event,
                            struct stack *stack);

#endif
