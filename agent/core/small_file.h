/* Reads the small text files of /proc and /sys. */
#ifndef AGENT_CORE_SMALL_FILE_H
#define AGENT_CORE_SMALL_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Reads as much as fits, and ends it with a NUL. Returns false if there is nothing to read. */
bool small_file_read(const char *path, char *text, size_t capacity);

#endif
