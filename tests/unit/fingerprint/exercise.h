#ifndef TESTS_UNIT_FINGERPRINT_EXERCISE_H
#define TESTS_UNIT_FINGERPRINT_EXERCISE_H

#include <stddef.h>
#include <stdint.h>

/* Reads the bytes as a constant pool and as a method. Aborts if memory is not given back, or if the
 * lines of a fingerprint do not rise. */
void exercise(const uint8_t *bytes, size_t size);

#endif
