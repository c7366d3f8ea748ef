/* Lets an agent thread sleep until a time, or until another thread rings. */
#ifndef AGENT_ALARM_H
#define AGENT_ALARM_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct alarm {
    atomic_uint has_rung;
};

void alarm_reset(struct alarm *alarm);

void alarm_ring(struct alarm *alarm);

/* Sleeps until `deadline_ns` on the recording's clock. Returns true as soon as it has rung. */
bool alarm_wait(struct alarm *alarm, int64_t deadline_ns);

#endif
