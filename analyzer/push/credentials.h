/* Secrets, which come from a file or the environment, and never from the command line. */
#ifndef ANALYZER_PUSH_CREDENTIALS_H
#define ANALYZER_PUSH_CREDENTIALS_H

#include "base/error.h"

enum {
    SECRET_SIZE = 8192
};

struct secret {
    const char *variable;
    const char *path; /* NULL to use the variable */
};

/* Gives the secret without a byte order mark or white space around it, or "" if the variable is
 * not set. Fails unless it is one line. A file is read anew each time, as it may be rotated. */
bool secret_read(struct secret secret, char text[SECRET_SIZE], struct error *error);

/* Whether the text has no control character, and so can stand in a header. */
bool is_one_line(const char *text);

#endif
