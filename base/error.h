/*
 * Why something failed, in words for the user.
 *
 * Running out of memory is passed on in one way, and always ends the command:
 * - Code that fills a model, arena, buffer or result sets its `failed`, and may go on. Whoever
 *   releases a temporary one first adds its `failed` to that of the thing being filled.
 * - A function that has nothing of the kind returns false, NULL or NO_ID.
 * - The first caller that has a struct error calls error_out_of_memory.
 * It is never taken for damaged input, and never becomes a warning or a skipped file.
 */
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
    bool is_out_of_memory;
};

/* Each of these fills `error` and returns false, for `return error_set(...)`. `path` may be NULL.
 * A cause starts in lower case and has no full stop. */
bool error_set(struct error *error, const char *path, const char *format, ...) PRINTF_LIKE(3);
bool error_usage(struct error *error, const char *format, ...) PRINTF_LIKE(2);
/* The cause is "cannot ACTION: " and the text of errno; ENOMEM is error_out_of_memory. */
bool error_from_errno(struct error *error, const char *path, const char *action);
bool error_out_of_memory(struct error *error);

/* If memory ran out and `error` names no file yet, it now names this one. Returns false. */
bool error_name_file(struct error *error, const char *path);

#endif
