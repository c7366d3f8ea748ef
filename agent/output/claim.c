#include "agent/output/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_MODE 0644
#define FOLDER_MODE 0777

static int create_folders(const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    for (char *slash = strchr(folder + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(folder, FOLDER_MODE) != 0 && errno != EEXIST) {
            return -1;
        }
        *slash = '/';
    }
    return 0;
}

static int lock_and_empty(int file)
{
    struct stat status;
    if (fstat(file, &status) != 0 || lseek(file, 0, SEEK_SET) != 0) {
        return errno;
    }
    if (!S_ISREG(status.st_mode)) {
        return S_ISCHR(status.st_mode) ? 0 : ESPIPE; /* /dev/null is fine */
    }
    /* Any other error is a file system without locks, which is no reason not to record. */
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return EEXIST;
    }
    return status.st_size == 0 || ftruncate(file, 0) == 0 ? 0 : errno;
}

int claim_file(const char *path, bool may_replace)
{
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | (may_replace ? 0 : O_EXCL);
    int file = open(path, flags, FILE_MODE);
    if (file < 0 && errno == ENOENT && create_folders(path) == 0) {
        file = open(path, flags, FILE_MODE);
    }
    if (file < 0) {
        return errno == ENXIO ? -ESPIPE : -errno; /* a socket, or a pipe that nobody reads */
    }
    int error = lock_and_empty(file);
    if (error != 0) {
        close(file);
        return -error;
    }
    return file;
}
