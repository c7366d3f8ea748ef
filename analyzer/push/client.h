/* Sends requests to one Pyroscope server, and retries what may succeed later. */
#ifndef ANALYZER_PUSH_CLIENT_H
#define ANALYZER_PUSH_CLIENT_H

#include "analyzer/input/source.h"
#include "analyzer/push/credentials.h"

#include <signal.h>

/* A string that is not set is NULL. */
struct client_options {
    const char *url;
    const char *tenant;
    const char *user;
    struct secret password;
    struct secret token;
    const char *ca_file;
    int64_t timeout_ns;                       /* of one attempt */
    int64_t retry_for_ns;                     /* of all attempts at one request */
    const volatile sig_atomic_t *is_stopping; /* no attempt is repeated once it is set */
};

enum delivery {
    DELIVERY_ACCEPTED,
    DELIVERY_REFUSED,     /* the server will never take this request */
    DELIVERY_UNAVAILABLE, /* it may take it later */
    DELIVERY_FAILED,      /* it takes none as things are set up */
};

struct client_counts {
    uint64_t retries;
    uint64_t doubts; /* attempts that failed when the server may already have stored them */
};

struct client;

/* NULL on failure. `options` must outlive the client. */
struct client *client_create(const struct client_options *options, struct error *error);
void client_destroy(struct client *client);

/* The URL that is posted to, without any credentials. */
const char *client_url(const struct client *client);

/* Unless the request is accepted, `error` says why. */
enum delivery client_send(struct client *client, struct bytes body, struct client_counts *counts,
                          struct error *error);

/* Waits, but no longer than until a signal is handled. */
void client_sleep(double seconds);

#endif
