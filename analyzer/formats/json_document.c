#include "analyzer/formats/json_document.h"

bool document_write(json_t *document, bool is_whole, FILE *out, struct error *error)
{
    bool has_memory = document && is_whole;
    if (has_memory) {
        json_dumpf(document, out, JSON_COMPACT);
        fputc('\n', out);
    }
    json_decref(document);
    return has_memory || error_out_of_memory(error);
}
