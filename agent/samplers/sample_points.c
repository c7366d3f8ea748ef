#include "agent/samplers/sample_points.h"

#include "agent/hotspot/objects.h"
#include "agent/samplers/strata.h"
#include "agent/threads/threads.h"

#define UNSEEN_SHARE 8

static _Atomic uint64_t interval_bytes;

size_t sample_points_retry_distance(JNIEnv *env, uint64_t interval)
{
    uint64_t unseen = own_tlab_usage(env).allocated_bytes / UNSEEN_SHARE;
    return unseen < interval ? unseen : interval;
}

bool sample_points_choose(JNIEnv *env, struct sample_choice *choice)
{
    uint64_t interval = atomic_load_explicit(&interval_bytes, memory_order_acquire);
    if (interval == 0) {
        return false;
    }
    struct thread_slot *slot = threads_current(env);
    if (slot == NULL) {
        *choice = (struct sample_choice){false, sample_points_retry_distance(env, interval)};
        return true;
    }
    uint64_t end = own_tlab_usage(env).allocated_bytes;
    choice->is_picked = strata_advance(&slot->points, &slot->random, interval, end) > 0;
    choice->bytes_to_next = slot->points.next_point - end;
    return true;
}

void sample_points_set_interval(uint64_t bytes)
{
    atomic_store(&interval_bytes, bytes);
}
