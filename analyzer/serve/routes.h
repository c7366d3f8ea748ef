/* What `serve` answers. */
#ifndef ANALYZER_SERVE_ROUTES_H
#define ANALYZER_SERVE_ROUTES_H

#include "analyzer/serve/server.h"

/* Their context is a struct served_page. */
extern const struct route PAGE_ROUTES[];

#endif
