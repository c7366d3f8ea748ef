/* The page as one file, with the model and the engine inside it. */
#ifndef ANALYZER_SERVE_REPORT_FILE_H
#define ANALYZER_SERVE_REPORT_FILE_H

#include "analyzer/serve/dataset.h"

#include <stdio.h>

enum report_part {
    PART_ABOUT,
    PART_HOLDERS,
    PART_MODEL,
    PART_ENGINE,
    PART_COUNT,
};

/* Starts zeroed. */
struct report_file {
    struct buffer parts[PART_COUNT]; /* compressed */
};

/* Reads the inputs into the query, and fills the parts. Release the report either way. */
bool report_file_make(struct report_file *report, struct query *query,
                      const struct page_inputs *inputs, struct error *error);

/* The caller checks `out` for errors. */
void report_file_write(const struct report_file *report, FILE *out);

void report_file_release(struct report_file *report);

#endif
