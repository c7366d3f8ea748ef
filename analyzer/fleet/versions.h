/* When the versions of the services in a folder began to run. */
#ifndef ANALYZER_FLEET_VERSIONS_H
#define ANALYZER_FLEET_VERSIONS_H

#include "analyzer/fleet/catalog.h"

struct version_start {
    int64_t time_ns;
    const char *service;
    const char *version;
    bool is_change; /* the service ran before, in another version */
};

struct version_starts {
    struct version_start *items; /* by time; they live in the catalog */
    size_t count;
    size_t service_count;
};

/* When each version began to run, or came back. Versions that run side by side start once. */
struct version_starts versions_find(struct catalog *catalog, struct span window);

#endif
