/* What `serve` answers. */
#ifndef ANALYZER_SERVE_ROUTES_H
#define ANALYZER_SERVE_ROUTES_H

#include "analyzer/serve/follower.h"
#include "analyzer/serve/recorder.h"
#include "analyzer/serve/server.h"

/* Starts zeroed. It is the context of PAGE_ROUTES. */
struct served_page {
    struct page_inputs inputs;
    const char *folder; /* of many services; only what the page selects is read. Or NULL */
    struct follower shown;
    struct follower compared; /* a second selection of the folder */
    struct buffer holders;
    struct recorder recorder;
};

extern const struct route PAGE_ROUTES[];

/* Reads the inputs. `pid` is the JVM that the page may record, or 0. Close the page either way. */
bool served_page_open(struct served_page *page, const struct arguments *arguments, pid_t pid,
                      struct error *error);
void served_page_close(struct served_page *page);

#endif
