/* Tells by their names which files belong to one rotation, as gc.log, gc.log.1 and gc.log.2.gz. */
#ifndef ANALYZER_INPUT_ROTATION_H
#define ANALYZER_INPUT_ROTATION_H

#include <stddef.h>

/* The length of the part of a path that the files of a rotation share. */
size_t rotation_stem_length(const char *path);

#endif
