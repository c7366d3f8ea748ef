/*
 * On aarch64, unwind tables mark where a function signs its return address. libunwind before 1.7
 * gives up at such a mark. The agent strips every return address, and so can hide the marks.
 */
#ifndef AGENT_NATIVE_HANDLER_SIGNING_MARKS_H
#define AGENT_NATIVE_HANDLER_SIGNING_MARKS_H

#include <stddef.h>
#include <stdint.h>

/* One function's call frame instructions, and a copy of some memory that may overlap them. */
struct signing_marks {
    uintptr_t start, end;
    uint8_t *copy;
    uintptr_t copied_from;
    size_t copy_size;
};

/* Makes the marks in the copy do nothing. For fault_guard, with a struct signing_marks. */
void signing_marks_hide(void *argument);

#endif
