#ifndef TESTS_UNIT_NATIVE_SUPPORT_H
#define TESTS_UNIT_NATIVE_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

/* Makes fault_guard work in this test: cmocka installs its own handlers around each one. */
void support_guard_faults(void);

/* Runs the whole ELF reader over these bytes, as a file. Returns how many names it found. */
size_t support_read_elf(const uint8_t *data, size_t size);

#endif
