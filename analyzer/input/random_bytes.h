/* Bytes from the kernel that nobody can guess. */
#ifndef ANALYZER_INPUT_RANDOM_BYTES_H
#define ANALYZER_INPUT_RANDOM_BYTES_H

#include <stdbool.h>
#include <stddef.h>

/* Fills `out` with at most 256 bytes. On failure it returns false and sets errno. */
bool random_bytes_read(void *out, size_t size);

#endif
