/* HTTP on loopback, for one browser on this machine. */
#ifndef ANALYZER_SERVE_SERVER_H
#define ANALYZER_SERVE_SERVER_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdio.h>

/* A request that has passed the checks of host, origin and secret. */
struct call {
    struct MHD_Connection *connection;
};

/* The value of a parameter of the URL, or "". It lasts as long as the call. */
const char *call_parameter(const struct call *call, const char *name);

/* Appends each value of the parameter, with its zero byte. */
void call_parameters(const struct call *call, const char *name, struct buffer *out);

/* A route fills `body`, or gives a file to download. With neither, the answer is 404. */
struct reply {
    struct buffer body;
    const char *file_path;
};

/* A list of routes ends with {0}. */
struct route {
    const char *method;
    const char *path; /* without the first slash */
    const char *content_type;
    void (*reply)(void *context, const struct call *call, struct reply *reply);
};

struct server_options {
    uint16_t port;   /* 0 for any free one */
    bool has_secret; /* all paths lie under a random one, which other users cannot guess */
    const struct route *routes;
    void *context;
};

/* Writes the page's address to `out`, and serves on the calling thread until SIGINT, SIGTERM or
 * SIGHUP. */
bool server_run(const struct server_options *options, FILE *out, struct error *error);

#endif
