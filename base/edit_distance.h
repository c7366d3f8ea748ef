/* How many letters must be inserted, deleted, changed or swapped with their neighbour to turn what
 * a user typed into a known name. The case of ASCII letters does not matter. */
#ifndef BASE_EDIT_DISTANCE_H
#define BASE_EDIT_DISTANCE_H

#include <stddef.h>

enum {
    MAX_TYPED_LENGTH = 200 /* any more of `typed` is ignored */
};

/* The edits that turn `typed` into the whole of `name`. */
size_t edit_distance(const char *typed, const char *name);

/* The fewest edits that turn `typed` into some part of `name`. */
size_t edit_distance_to_part(const char *typed, const char *name);

#endif
