#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void fill(struct error *error, const char *path, const char *format, va_list values)
{
    struct error filled = {0}; /* the values may point into `error` */
    snprintf(filled.path, sizeof filled.path, "%s", path ? path : "");
    vsnprintf(filled.cause, sizeof filled.cause, format, values);
    *error = filled;
}

bool error_set(struct error *error, const char *path, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fill(error, path, format, values);
    va_end(values);
    return false;
}

bool error_usage(struct error *error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fill(error, NULL, format, values);
    va_end(values);
    error->is_usage = true;
    return false;
}

bool error_from_errno(struct error *error, const char *path, const char *action)
{
    if (errno == ENOMEM) {
        return error_out_of_memory(error);
    }
    return error_set(error, path, "cannot %s: %s", action, strerror(errno));
}

bool error_out_of_memory(struct error *error)
{
    error_set(error, NULL, "out of memory");
    error->is_out_of_memory = true;
    return false;
}

bool error_name_file(struct error *error, const char *path)
{
    if (error->is_out_of_memory && !*error->path) {
        snprintf(error->path, sizeof error->path, "%s", path);
    }
    return false;
}
