/* Takes a file for one writer alone. */
#ifndef AGENT_OUTPUT_CLAIM_H
#define AGENT_OUTPUT_CLAIM_H

#include <stdbool.h>

/*
 * Opens `path` for writing, empty and under an exclusive flock, creating its folders. Never blocks.
 * Returns the descriptor or a negative errno: -EEXIST if another process holds the lock, or if the
 * file is there and may not be replaced; -ESPIPE for a pipe, socket or terminal.
 */
int claim_file(const char *path, bool may_replace);

#endif
