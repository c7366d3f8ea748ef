/* What the exports that are one JSON document share. */
#ifndef ANALYZER_FORMATS_JSON_DOCUMENT_H
#define ANALYZER_FORMATS_JSON_DOCUMENT_H

#include "base/error.h"

#include <jansson.h>
#include <stdio.h>

/* Writes the document compactly, and releases it. It fails if the document is NULL or not
 * `is_whole`, as memory ran out while it was built. */
bool document_write(json_t *document, bool is_whole, FILE *out, struct error *error);

#endif
