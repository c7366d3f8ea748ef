/* Reading and writing, for the formats that are one JSON document. */
#ifndef ANALYZER_FORMATS_JSON_DOCUMENT_H
#define ANALYZER_FORMATS_JSON_DOCUMENT_H

#include "analyzer/input/source.h"

#include <jansson.h>
#include <stdio.h>

/* Writes the document compactly, and releases it. It fails if the document is NULL or not
 * `is_whole`, as memory ran out while it was built. */
bool document_write(json_t *document, bool is_whole, FILE *out, struct error *error);

/* Parses the text of the file at `path`. The caller releases the document; NULL on failure. */
json_t *document_read(struct bytes text, const char *path, struct error *error);

#endif
