/* What `serve` answers. */
#ifndef ANALYZER_WEB_SITE_H
#define ANALYZER_WEB_SITE_H

#include "analyzer/web/follower.h"
#include "analyzer/web/recorder.h"
#include "analyzer/web/server.h"

/* Starts zeroed. It is the context of SITE_ROUTES. */
struct site {
    struct page_inputs inputs;
    const char *folder; /* of services, which is read only as the page selects; or NULL */
    struct follower shown;
    struct follower compared; /* a second selection of the folder */
    struct buffer holders;
    struct recorder recorder;
};

extern const struct route SITE_ROUTES[];

/* Reads the inputs. `pid` is the JVM that the page may record, or 0. Close the site either way. */
bool site_open(struct site *site, const struct arguments *arguments, pid_t pid,
               struct error *error);
void site_close(struct site *site);

#endif
