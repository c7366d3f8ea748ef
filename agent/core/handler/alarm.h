/* Lets an agent thread sleep until a time, or until another thread rings. */
#ifndef AGENT_CORE_HANDLER_ALARM_H
#define AGENT_CORE_HANDLER_ALARM_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct alarm {
    atomic_uint state;
};

void alarm_reset(struct alarm *alarm);

void alarm_ring(struct alarm *alarm);

/* Ends the present or next wait early, without ringing. */
void alarm_nudge(struct alarm *alarm);

/* Sleeps until `deadline_ns` on the recording's clock, or a nudge. True once it has rung. */
bool alarm_wait(struct alarm *alarm, int64_t deadline_ns);

#endif
