#include "agent/samplers/sample_points.h"

#include "agent/core/chance.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/sampler_hook.h"
#include "agent/threads/threads.h"

/*
 * A thread that attaches allocates before it has a slot. It is asked about again when its bytes
 * have grown by this share, as what it allocates until then goes unseen.
 */
#define UNSEEN_SHARE 8

static _Atomic int64_t mean_distance; /* 0 while the JVM sets the points */

static uint64_t draw_distance(struct thread_slot *slot, int64_t mean)
{
    return (uint64_t)(chance_exponential(&slot->random) * (double)mean);
}

static bool choose(JNIEnv *env, size_t object_bytes, struct sample_choice *choice)
{
    int64_t mean = atomic_load_explicit(&mean_distance, memory_order_acquire);
    if (mean == 0) {
        return false;
    }
    uint64_t end = own_tlab_usage(env).allocated_bytes;
    uint64_t start = end - object_bytes;
    struct thread_slot *slot = threads_current(env);
    if (slot == NULL) {
        uint64_t unseen = end / UNSEEN_SHARE;
        choice->is_picked = false;
        choice->bytes_to_next = unseen < (uint64_t)mean ? unseen : (uint64_t)mean;
        return true;
    }
    if (start == 0 || slot->sample_point < start) { /* the thread has had no point yet */
        slot->sample_point = start + draw_distance(slot, mean);
    }
    choice->is_picked = slot->sample_point < end;
    if (choice->is_picked) {
        slot->sample_point = end + draw_distance(slot, mean);
    }
    choice->bytes_to_next = slot->sample_point - end;
    return true;
}

void sample_points_prepare(void)
{
    sampler_hook_install(jvm.jvmti, choose);
}

bool sample_points_start(int64_t interval_bytes)
{
    bool is_possible =
        layout.knows_tlab && layout.knows_threads && sampler_hook_install(jvm.jvmti, choose);
    atomic_store(&mean_distance, is_possible ? interval_bytes : 0);
    return is_possible;
}

void sample_points_stop(void)
{
    atomic_store(&mean_distance, 0);
}
