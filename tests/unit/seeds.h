/* Lets scripts/fuzz take the inputs that the unit tests make as seeds for the fuzzers. */
#ifndef TESTS_UNIT_SEEDS_H
#define TESTS_UNIT_SEEDS_H

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * If JVMPROF_SEEDS names a folder, writes the bytes into its sub-folder `target`. Only the first
 * input of each size is kept, which leaves out the many damaged copies that some tests make.
 */
static inline void seed_offer(const char *target, const void *bytes, size_t size)
{
    const char *folder = getenv("JVMPROF_SEEDS");
    char path[PATH_MAX];
    if (!folder) {
        return;
    }
    snprintf(path, sizeof path, "%s/%s", folder, target);
    mkdir(path, S_IRWXU);
    snprintf(path, sizeof path, "%s/%s/%zu", folder, target, size);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0 && (write(file, bytes, size) != (ssize_t)size || close(file) != 0)) {
        abort();
    }
}

#endif
