#include "agent/hotspot/allocated_bytes.h"

#include <stdatomic.h>

#include "agent/arch/processor.h"
#include "agent/hotspot/handler/layout.h"

struct reading {
    uint64_t retired_bytes;
    uint64_t tlab_bytes;
    bool has_tlab;
};

static struct reading read_counters(const struct java_thread *thread)
{
    uintptr_t tlab = thread->address + (uintptr_t)layout.tlab.in_thread;
    uintptr_t start = load_word(tlab, layout.tlab.start);
    uintptr_t top = load_word(tlab, layout.tlab.top);
    atomic_thread_fence(memory_order_acquire);
    return (struct reading){load_word(thread->address, layout.tlab.retired_bytes), top - start,
                            start != 0 && top != 0};
}

/*
 * A collector may retire the TLAB while its thread is in native code. It first adds to the retired
 * bytes and then clears the TLAB, so a reading is sound if those have not changed. If they have, a
 * JNI call waits for the collector to finish. Where stores may pass each other, a cleared TLAB
 * calls for that wait too.
 */
uint64_t allocated_bytes_read(const struct java_thread *thread, uint64_t *memo)
{
    struct reading reading = read_counters(thread);
    bool is_doubtful = !ARCH_KEEPS_ORDER_OF_STORES && !reading.has_tlab;
    for (; is_doubtful || reading.retired_bytes != *memo; is_doubtful = false) {
        *memo = reading.retired_bytes;
        (*thread->env)->ExceptionCheck(thread->env);
        reading = read_counters(thread);
    }
    return reading.retired_bytes + reading.tlab_bytes;
}
