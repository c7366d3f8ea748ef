/* Operands that name inputs: PATH, PATH@WINDOW or PATH@KEY=VALUE[,KEY=VALUE...]. */
#ifndef ANALYZER_OPEN_OPERANDS_H
#define ANALYZER_OPEN_OPERANDS_H

#include "base/arena.h"

/* Starts zeroed but for `count`. Its strings are the operands' or the arena's. */
struct operands {
    const char *const *paths;
    size_t count;
    const char *name;     /* the paths, as words of a shell command */
    const char *window;   /* or NULL */
    const char *selector; /* or NULL */
};

/* The '@' at which a window or a selector starts, or NULL. A file may have an '@' in its name. */
const char *operand_find_suffix(const char *operand);

/* Fails unless the operands that have a suffix agree on it. */
bool operands_split(struct operands *split, const char *const *operands, struct arena *arena,
                    struct error *error);

#endif
