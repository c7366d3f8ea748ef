/* Reading and writing, for the formats that are one JSON document. */
#ifndef ANALYZER_FORMATS_JSON_DOCUMENT_H
#define ANALYZER_FORMATS_JSON_DOCUMENT_H

#include "analyzer/input/source.h"

#include <jansson.h>
#include <stdio.h>

/* Writes the document compactly, and releases it. A NULL document, or `is_whole` being false, means
 * that memory ran out while it was built, and gives that error. */
bool document_write(json_t *document, bool is_whole, FILE *out, struct error *error);

/* Parses the text of the file at `path`. The caller releases the document; NULL on failure. */
json_t *document_read(struct bytes text, const char *path, struct error *error);

#endif
