/* Why something failed, in words for the user. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum {
    ERROR_TEXT_SIZE = 1024
};

/* Starts zeroed. It is shown as "jvmprof: PATH: CAUSE". */
struct error {
    char path[ERROR_TEXT_SIZE]; /* empty if no file is involved */
    char cause[ERROR_TEXT_SIZE];
    bool is_usage; /* the command line is at fault */
};

/* Each of these fills `error` and returns false, for `return error_set(...)`. `path` may be NULL.
 * A cause starts in lower case and has no full stop. */
bool error_set(struct error *error, const char *path, const char *format, ...) PRINTF_LIKE(3);
bool error_usage(struct error *error, const char *format, ...) PRINTF_LIKE(2);
/* The cause is "cannot ACTION: " and the text of errno. */
bool error_from_errno(struct error *error, const char *path, const char *action);
bool error_out_of_memory(struct error *error);

#endif
