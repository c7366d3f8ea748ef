#include "analyzer/fleet/filter.h"
#include "analyzer/page/snapshot.h"
#include "analyzer/query/describe.h"
#include "analyzer/web/assets.h"
#include "analyzer/web/dataset.h"

#include <resolv.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum {
    /* A browser holds the model twice while it loads, and WebAssembly has 32-bit addresses. */
    LARGEST_SNAPSHOT = 800 * 1000 * 1000,
    /* Its text must stay under the browsers' longest string. */
    LARGEST_PACKED_PART = 300 * 1000 * 1000,
    BASE64_BLOCK = 3 * 1024,
};

enum part {
    PART_ABOUT,
    PART_HOLDERS,
    PART_MODEL,
    PART_ENGINE,
    PART_COUNT,
};

static const char *const PART_NAMES[PART_COUNT] = {"about", "holders", "model", "engine"};

static const struct flag FLAGS[] = {
    {"output", "FILE", "the page to write; by default, standard output", 'o'},
    {0},
};

/* Replaces the bytes with their zlib stream. */
static bool pack(struct buffer *part, struct error *error)
{
    struct buffer packed = {0};
    uLongf size = compressBound(part->bytes.count);
    bool fits = part->bytes.count <= LARGEST_SNAPSHOT;
    bool is_packed =
        fits && !part->failed && ARRAY_RESERVE(&packed.bytes, size) &&
        compress(packed.bytes.items, &size, part->bytes.items, part->bytes.count) == Z_OK;
    packed.bytes.count = is_packed ? size : 0;
    buffer_release(part);
    *part = packed;
    if (!fits || packed.bytes.count > LARGEST_PACKED_PART) {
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

static bool write_report(struct request *request, const struct buffer *parts, struct error *error)
{
    FILE *out = request_create_output(request, error);
    if (!out) {
        return false;
    }
    fwrite(asset_page().data, 1, asset_page().size, out);
    for (int part = 0; part < PART_COUNT; part++) {
        write_part(PART_NAMES[part], &parts[part], out);
    }
    return request_close_output(request, out, true, error);
}

static bool make_parts(struct request *request, const struct page_inputs *inputs,
                       struct buffer *parts, struct error *error)
{
    struct view view;
    if (inputs->dump && !ARRAY_APPEND(&request->input_paths, inputs->dump)) {
        return error_out_of_memory(error);
    }
    if (!dataset_open(request, inputs->operands.items, inputs->operands.count, &view, error) ||
        !dataset_holders(inputs->dump, &view, &parts[PART_HOLDERS], error)) {
        return false;
    }
    dataset_describe(request, &view, inputs->dump, &parts[PART_ABOUT]);
    describe_input(&view, &request->result);
    snapshot_write(view.model, &parts[PART_MODEL]);
    buffer_add(&parts[PART_ENGINE], asset_engine().data, asset_engine().size);
    bool is_packed = true;
    for (int part = 0; is_packed && part < PART_COUNT; part++) {
        is_packed = pack(&parts[part], error);
    }
    return is_packed;
}

static bool answer(struct request *request, struct error *error)
{
    if (request->arguments->operands.count == 0) {
        return error_usage(error, "name a recording, or another file or folder to read");
    }
    if (!arguments_has(request->arguments, "output") && isatty(STDOUT_FILENO)) {
        return error_usage(error, "name the page to write, as in -o run.html");
    }
    struct page_inputs inputs = {0};
    struct buffer parts[PART_COUNT] = {0};
    bool is_written = page_inputs_split(&inputs, request->arguments, error) &&
                      make_parts(request, &inputs, parts, error) &&
                      write_report(request, parts, error);
    for (int part = 0; part < PART_COUNT; part++) {
        buffer_release(&parts[part]);
    }
    free(inputs.operands.items);
    return is_written;
}

const struct command report_command = {
    .name = "report",
    .summary = "Write an interactive page that works offline",
    .usage = "INPUT... -o FILE [FLAGS]",
    .description =
        "The page has a timeline on which dragging selects a window for the flame graph,\n"
        "hotspots, call tree, threads, memory and GC. One of the inputs may be a heap\n"
        "dump. A window and the selection flags choose what the page shows first; it\n"
        "still holds all of the inputs.\n",
    .examples = "  jvmprof report run.pb.gz -o run.html\n"
                "  jvmprof report run.jfr gc.log app.hprof -o run.html\n",
    .flags = {FLAGS, SELECTION_FLAGS, FLEET_FLAGS},
    .answer = answer,
};
