#include "analyzer/serve/report_file.h"

#include "analyzer/engine/model/serialize.h"
#include "analyzer/engine/reports/describe.h"
#include "analyzer/serve/assets.h"
#include "analyzer/sources/library.h"

#include <resolv.h>
#include <zlib.h>

enum {
    /* A browser holds the model twice while it loads, and WebAssembly has 32-bit addresses. */
    MAX_MODEL_BYTES = 800 * 1000 * 1000,
    /* Its text must stay under the browsers' longest string. */
    MAX_PART_BYTES = 300 * 1000 * 1000,
    /* With the rest of the page, and as base64, this makes under 50 MB. */
    WANTED_PACKED_MODEL_BYTES = 35 * 1000 * 1000,
    /* No model packs as well as this, so a larger one is thinned without a try. */
    MAX_TRIED_MODEL_BYTES = 12 * WANTED_PACKED_MODEL_BYTES,
    MIN_SPARE_COUNT = 4096,
    BASE64_BLOCK = 3 * 1024,
};

static const char *const PART_NAMES[PART_COUNT] = {"about", "holders", "model", "engine"};

/* Replaces the bytes with their zlib stream. */
static bool pack(struct buffer *part, struct error *error)
{
    struct buffer packed = {0};
    uLongf size = compressBound(part->bytes.count);
    bool fits = part->bytes.count <= MAX_MODEL_BYTES;
    bool is_packed =
        fits && !part->failed && ARRAY_RESERVE(&packed.bytes, size) &&
        compress(packed.bytes.items, &size, part->bytes.items, part->bytes.count) == Z_OK;
    packed.bytes.count = is_packed ? size : 0;
    buffer_release(part);
    *part = packed;
    if (!fits || packed.bytes.count > MAX_PART_BYTES) {
        return error_set(error, NULL,
                         "the input is more than a browser can hold; use 'jvmprof serve' for it");
    }
    return is_packed || error_out_of_memory(error);
}

/* In base64, so that no name from the profiled program is ever part of the markup. */
static void write_part(const char *name, const struct buffer *part, FILE *out)
{
    fprintf(out, "<script type=\"application/octet-stream\" id=\"part-%s\">", name);
    for (size_t done = 0; done < part->bytes.count; done += BASE64_BLOCK) {
        char text[2 * BASE64_BLOCK];
        size_t left = part->bytes.count - done;
        b64_ntop(part->bytes.items + done, left < BASE64_BLOCK ? left : BASE64_BLOCK, text,
                 sizeof text);
        fputs(text, out);
    }
    fputs("</script>\n", out);
}

static bool keep_sources(struct query *query, struct error *error)
{
    struct model *model = query->inputs.items[0].model;
    struct source_library library;
    bool is_open = source_library_open(&library, query->arguments, error);
    if (is_open && library.given.count > 0) {
        size_t count = source_library_keep(&library, model);
        result_note(&query->result, "The page holds %zu whole source file%s from --src.", count,
                    plural_s((double)count));
    }
    source_library_close(&library);
    return is_open && (!model->failed || error_out_of_memory(error));
}

/* Packs the model, which it thins as far as it takes to fit the page. */
static bool pack_model(struct model *model, struct buffer *part, struct error *error)
{
    size_t spare_count = model->thinned.is_thinned ? THINNED_SPARE_COUNT / 2 : THINNED_SPARE_COUNT;
    for (bool is_last = model->is_untimed;; spare_count /= 4) {
        model_serialize(model, part);
        bool is_tried = is_last || part->bytes.count <= MAX_TRIED_MODEL_BYTES;
        if (is_tried && !pack(part, error)) {
            return false;
        }
        if (is_last || part->bytes.count <= WANTED_PACKED_MODEL_BYTES) {
            return true;
        }
        buffer_release(part);
        if (!thinning_apply(model, spare_count)) {
            return error_out_of_memory(error);
        }
        is_last = spare_count / 4 < MIN_SPARE_COUNT;
    }
}

bool report_file_make(struct report_file *report, struct query *query,
                      const struct page_inputs *inputs, struct error *error)
{
    struct buffer *parts = report->parts;
    struct view view;
    if (inputs->dump && !ARRAY_APPEND(&query->input_paths, inputs->dump)) {
        return error_out_of_memory(error);
    }
    if (!dataset_open(query, inputs->operands.items, inputs->operands.count, MAY_THIN_LATE, &view,
                      error) ||
        !dataset_holders(inputs->dump, &view, &parts[PART_HOLDERS], error)) {
        return false;
    }
    dataset_describe(query, &view, inputs->dump, &parts[PART_ABOUT]);
    if (!keep_sources(query, error) ||
        !pack_model(query->inputs.items[0].model, &parts[PART_MODEL], error)) {
        return false;
    }
    if (parts[PART_MODEL].bytes.count > WANTED_PACKED_MODEL_BYTES) {
        result_note(&query->result, "The page is large even so, as the input has very many stacks, "
                                    "labels or pauses. 'jvmprof serve' has no such limit.");
    }
    /* Thinning has outdated the view's tables. */
    struct view whole = view_unfiltered(&view, &query->arena);
    describe_input(&whole, &query->result);
    buffer_add(&parts[PART_ENGINE], asset_engine().data, asset_engine().size);
    bool is_packed = true;
    for (int part = 0; is_packed && part < PART_COUNT; part++) {
        is_packed = part == PART_MODEL || pack(&parts[part], error);
    }
    return is_packed;
}

void report_file_write(const struct report_file *report, FILE *out)
{
    fwrite(asset_page().data, 1, asset_page().size, out);
    for (int part = 0; part < PART_COUNT; part++) {
        write_part(PART_NAMES[part], &report->parts[part], out);
    }
}

void report_file_release(struct report_file *report)
{
    for (int part = 0; part < PART_COUNT; part++) {
        buffer_release(&report->parts[part]);
    }
}
