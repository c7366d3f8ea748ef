#include "agent/hotspot/handler/unnamed_classes.h"

#include <stdatomic.h>

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)
/* An entry is one word: an address of 48 bits under a count. A race only loses a count. */
#define ONE_FRAME (UINT64_C(1) << 48)
#define MAX_FRAMES UINT16_MAX

static _Atomic uint64_t entries[MAX_UNNAMED_CLASSES];

void unnamed_classes_note(uintptr_t klass)
{
    _Atomic uint64_t *entry = &entries[(klass * GOLDEN_RATIO >> 32) % MAX_UNNAMED_CLASSES];
    uint64_t value = atomic_load_explicit(entry, memory_order_relaxed);
    if (value % ONE_FRAME == klass) {
        value += value / ONE_FRAME < MAX_FRAMES ? ONE_FRAME : 0;
    } else {
        value = value / ONE_FRAME > 1 ? value - ONE_FRAME : ONE_FRAME + klass;
    }
    atomic_store_explicit(entry, value, memory_order_relaxed);
}

int unnamed_classes_take(struct unnamed_class out[MAX_UNNAMED_CLASSES])
{
    int count = 0;
    for (int i = 0; i < MAX_UNNAMED_CLASSES; i++) {
        uint64_t value = atomic_exchange(&entries[i], 0);
        if (value != 0) {
            out[count++] = (struct unnamed_class){value % ONE_FRAME, (uint32_t)(value / ONE_FRAME)};
        }
    }
    return count;
}
