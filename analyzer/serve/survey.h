/* Tells whether files have changed, without reading them. */
#ifndef ANALYZER_SERVE_SURVEY_H
#define ANALYZER_SERVE_SURVEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct survey {
    int64_t last_change_ns; /* since the epoch */
    uint64_t listing;       /* a checksum of the paths of the files that are not empty */
    int64_t total_bytes;
    bool has_pipe;
};

/* Surveys the files and folders, up to the first path that cannot be opened. */
struct survey survey_files(const char *const *paths, size_t path_count);

#endif
