#include "analyzer/jvm/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define OUTPUT_MODE 0644

bool record_add_option(struct record_request *request, const char *name, const char *value,
                       struct error *error)
{
    size_t length = strlen(request->options);
    size_t room = sizeof request->options - length;
    return (size_t)snprintf(request->options + length, room, "%s%s%s,", name ? name : "",
                            name ? "=" : "", value) < room ||
           error_usage(error, "the agent's options are too long");
}

bool record_add_path(struct record_request *request, const char *name, const char *path,
                     struct error *error)
{
    if (strchr(path, ',')) {
        return error_set(error, path, "the agent cannot take a path with a comma in it");
    }
    char escaped[2 * PATH_MAX];
    size_t length = 0;
    for (; *path && length + 2 < sizeof escaped; path++) {
        escaped[length++] = *path;
        if (*path == '%') {
            escaped[length++] = '%';
        }
    }
    escaped[length] = '\0';
    return record_add_option(request, name, escaped, error);
}

bool record_is_being_written(int file)
{
    bool is_locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    flock(file, LOCK_UN);
    return is_locked;
}

int record_open_output(const struct record_request *request, struct error *error)
{
    int file = open(request->output, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, OUTPUT_MODE);
    struct stat status;
    if (file < 0) {
        error_from_errno(error, request->output, "create the recording");
        return -1;
    }
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_set(error, request->output, "a recording needs a regular file");
    } else if (record_is_being_written(file)) {
        error_set(error, request->output, "a JVM is recording to this file; choose another");
    } else {
        return file;
    }
    close(file);
    return -1;
}

void record_close_output(const struct record_request *request, int file)
{
    struct stat status;
    if (fstat(file, &status) == 0 && status.st_size == 0 && status.st_nlink > 0) {
        unlink(request->output);
    }
    close(file);
}
