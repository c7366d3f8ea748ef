#include "agent/arch/refill_stub.h"

/* The tests have no JDK 8 for this processor, so its stubs are left alone. */
bool arch_find_refill_bypass(struct refill_bypass *bypass, uintptr_t start, uintptr_t end,
                             int top_offset, int end_offset)
{
    (void)bypass, (void)start, (void)end, (void)top_offset, (void)end_offset;
    return false;
}
