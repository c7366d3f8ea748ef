#include "agent/output/retention.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/core/handler/clock.h"
#include "agent/output/file_names.h"
#include "profile/gzip_appender.h"

enum file_kind {
    FILE_FOREIGN,
    FILE_OPEN,
    FILE_FINISHED,
};

/* What the files seen so far, from the newest down, add up to. */
struct tally {
    int64_t finished_files;
    int64_t bytes;
};

static enum file_kind inspect(const char *path, struct stat *status)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (file < 0) {
        return FILE_FOREIGN;
    }
    enum file_kind kind = FILE_FOREIGN;
    if (fstat(file, status) == 0 && S_ISREG(status->st_mode) && gzip_appender_wrote(file)) {
        bool locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        kind = locked ? FILE_OPEN : FILE_FINISHED;
    }
    close(file);
    return kind;
}

static bool is_surplus(const struct retention *retention, const struct tally *tally,
                       const struct stat *status)
{
    return (retention->max_files > 0 && tally->finished_files >= retention->max_files) ||
           (retention->max_bytes > 0 && tally->bytes > retention->max_bytes &&
            tally->finished_files > 1) ||
           status->st_mtim.tv_sec < retention->oldest_epoch_ns / NS_PER_SECOND;
}

static int visit(const struct retention *retention, const char *name, struct tally *tally)
{
    char path[PATH_MAX];
    struct stat status;
    if (!file_name_is_rotated(name, retention->service) ||
        snprintf(path, sizeof path, "%s/%s", retention->folder, name) >= PATH_MAX) {
        return 0;
    }
    enum file_kind kind = inspect(path, &status);
    if (kind == FILE_FOREIGN) {
        return 0;
    }
    tally->bytes += status.st_size;
    tally->finished_files += kind == FILE_FINISHED;
    if (kind == FILE_FINISHED && is_surplus(retention, tally, &status) && unlink(path) != 0) {
        return errno == ENOENT ? 0 : errno;
    }
    return 0;
}

static int newest_first(const struct dirent **first, const struct dirent **second)
{
    return strcmp((*second)->d_name, (*first)->d_name);
}

static int has_extension(const struct dirent *entry)
{
    return strstr(entry->d_name, ".pb.gz") != NULL;
}

int retention_apply(const struct retention *retention)
{
    struct dirent **entries = NULL;
    int count = scandir(retention->folder, &entries, has_extension, newest_first);
    if (count < 0) {
        return errno == ENOENT ? 0 : errno;
    }
    int first_error = 0;
    struct tally tally = {0};
    for (int i = 0; i < count; i++) {
        int error = visit(retention, entries[i]->d_name, &tally);
        first_error = first_error != 0 ? first_error : error;
        free(entries[i]);
    }
    free(entries);
    return first_error;
}
