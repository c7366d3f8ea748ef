/* Folders that look like /proc/self and a cgroup file system. */
#ifndef TESTS_UNIT_CGROUP_FOLDERS_H
#define TESTS_UNIT_CGROUP_FOLDERS_H

#include <stddef.h>
#include <stdint.h>

#include "agent/core/cgroup.h"

/* Makes an empty temporary folder the working one. folders_leave removes it. */
void folders_enter(void);
void folders_leave(void);

/* Writes a file, and makes the folders above it. */
void folders_write(const char *path, const char *text);

/* Finds the cgroup from the working folder's `cgroup` and `mountinfo`, and reads it. */
struct cgroup_cpu folders_read(void);
struct cgroup_memory folders_read_memory(void);

/* Writes a sound cgroup, puts the bytes into the file that the first one picks, and reads it. */
struct cgroup_cpu folders_read_damaged(const uint8_t *data, size_t size);

#endif
