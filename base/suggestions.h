/* What a user may have meant by a name that matches nothing. */
#ifndef BASE_SUGGESTIONS_H
#define BASE_SUGGESTIONS_H

#include "base/error.h"

#include <stddef.h>

enum {
    MAX_SUGGESTIONS = 3
};

/* The offered names that are nearest to `wanted`. Starts zeroed but for `wanted` and `prefix`. */
struct suggestions {
    const char *wanted;
    const char *prefix; /* shown before each name, or NULL */
    const char *names[MAX_SUGGESTIONS];
    size_t distances[MAX_SUGGESTIONS];
    size_t count;
    char text[ERROR_TEXT_SIZE / 2];
};

/* `name` must outlive the suggestions. */
void suggestions_offer(struct suggestions *suggestions, const char *name);

/* "; did you mean A or B?", or "" if nothing was near. It lives in `suggestions`. */
const char *suggestions_text(struct suggestions *suggestions);

#endif
