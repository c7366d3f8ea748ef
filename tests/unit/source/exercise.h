/* What the property test and the fuzzer do with any bytes. */
#ifndef TESTS_UNIT_SOURCE_EXERCISE_H
#define TESTS_UNIT_SOURCE_EXERCISE_H

#include <stdbool.h>
#include <stddef.h>

/* Reads the bytes as a source file of each language, as a method's name and descriptor, and as a
 * source map. Returns whether every answer was well-formed. */
bool exercise_source(const char *bytes, size_t size);

#endif
