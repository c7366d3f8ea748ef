/* Runs every view on any bytes, for the tests of damaged files and for the fuzzer. */
#ifndef TESTS_UNIT_HEAP_EXERCISE_H
#define TESTS_UNIT_HEAP_EXERCISE_H

#include "analyzer/heap/heap.h"

/* Loads the bytes as a dump. Release `heap` in either case. */
bool heap_from_bytes(struct heap *heap, struct bytes bytes, struct error *error);

/* False if a view fails, holders do not add up to the heap, or a refusal has no cause. */
bool heap_exercise(struct bytes bytes);

#endif
