/* The file that -o names. */
#include "analyzer/cli/request.h"

#include <string.h>
#include <sys/stat.h>

static bool is_an_input(struct request *request, const struct stat *output)
{
    for (size_t i = 0; i < request->input_paths.count; i++) {
        struct stat input;
        if (stat(request->input_paths.items[i], &input) == 0 && input.st_dev == output->st_dev &&
            input.st_ino == output->st_ino) {
            return true;
        }
    }
    return false;
}

FILE *request_create_output(struct request *request, struct error *error)
{
    const char *path = arguments_value(request->arguments, "output");
    request->has_own_output = true;
    if (!path || strcmp(path, "-") == 0) {
        return stdout;
    }
    struct stat status;
    if (stat(path, &status) == 0 && is_an_input(request, &status)) {
        error_set(error, path, "it is an input; write to another file");
        return NULL;
    }
    FILE *out = fopen(path, "we");
    if (!out) {
        error_from_errno(error, path, "create it");
    }
    return out;
}

bool request_close_output(struct request *request, FILE *out, bool is_written, struct error *error)
{
    if (out == stdout) {
        return is_written;
    }
    const char *path = arguments_value(request->arguments, "output");
    struct stat status;
    bool is_file = lstat(path, &status) == 0 && S_ISREG(status.st_mode);
    bool has_failed = ferror(out);
    if (fclose(out) != 0 || has_failed) {
        is_written = error_from_errno(error, path, "write it");
    }
    if (!is_written && is_file) {
        remove(path);
    }
    return is_written;
}
