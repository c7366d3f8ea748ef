/* Compilers number what has no name in the source: lambda$main$0, App$1, access$000, Kotlin's
 * run$lambda-2, which is shown as run{lambda#2}, and Clojure's fn__123. An edit elsewhere in the
 * file changes those numbers. */
#ifndef PROFILE_COMPILER_NUMBERS_H
#define PROFILE_COMPILER_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static inline bool text_precedes(const char *name, size_t at, const char *text)
{
    return at >= strlen(text) && memcmp(name + at - strlen(text), text, strlen(text)) == 0;
}

/* The length of the compiler's number that starts at `name[at]`, or 0. */
static inline size_t compiler_number_length(const char *name, size_t length, size_t at)
{
    size_t end = at;
    while (end < length && name[end] >= '0' && name[end] <= '9') {
        end++;
    }
    bool is_numbered =
        end > at && (text_precedes(name, at, "$") || text_precedes(name, at, "__") ||
                     text_precedes(name, at, "$lambda-") || text_precedes(name, at, "#"));
    return is_numbered ? end - at : 0;
}

#endif
