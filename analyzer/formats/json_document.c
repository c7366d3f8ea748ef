#include "analyzer/formats/json_document.h"

#include "analyzer/render/render.h"

#include <stdlib.h>

bool document_write(json_t *document, bool is_whole, FILE *out, struct error *error)
{
    bool has_memory = document && is_whole;
    if (has_memory) {
        has_memory = render_json_value(document, JSON_COMPACT, out);
        fputc('\n', out);
    }
    json_decref(document);
    return has_memory || error_out_of_memory(error);
}

/* jansson's parser takes most failed allocations for errors of syntax, and ignores the others. */
static _Thread_local bool has_parser_run_out;

static void *allocate_for_parser(size_t size)
{
    void *block = malloc(size);
    has_parser_run_out |= !block;
    return block;
}

json_t *document_read(struct bytes text, const char *path, struct error *error)
{
    json_set_alloc_funcs(allocate_for_parser, free);
    has_parser_run_out = false;
    json_error_t flaw;
    json_t *document = json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL, &flaw);
    if (has_parser_run_out) {
        json_decref(document);
        error_out_of_memory(error);
        return NULL;
    }
    if (!document) {
        error_set(error, path, "its JSON is cut off or damaged on line %d: %s", flaw.line,
                  flaw.text);
    }
    return document;
}
