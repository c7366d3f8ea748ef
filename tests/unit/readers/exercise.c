#include "tests/unit/readers/exercise.h"

#include "analyzer/engine/reports/call_tree.h"
#include "analyzer/engine/reports/gc/report.h"
#include "analyzer/engine/reports/memory/report.h"
#include "analyzer/engine/reports/requests/list.h"
#include "analyzer/engine/reports/requests/table.h"
#include "analyzer/engine/reports/requests/tail.h"
#include "analyzer/engine/reports/summary.h"
#include "analyzer/engine/reports/threads.h"
#include "analyzer/render/render.h"

#include <stdlib.h>

static double query(const struct model *model)
{
    struct selection selection = {0};
    struct result result = {0};
    struct error error = {0};
    struct view view;
    FILE *out = fopen("/dev/null", "we");
    if (!out || !view_open(&view, model, &selection, &result.arena, &error)) {
        abort();
    }
    summary_report(&view, 0, &result);
    threads_report(&view, 0, 0, &result);
    gc_report(&view, &result);
    memory_report(&view, &result);
    requests_report(&view, 0, &result);
    requests_list(&view, "rows", 0, &result);
    tail_report(&view, 0, &result);
    call_tree_table(&view,
                    &(struct call_tree_options){.walk.dimension = &BY_METHOD, .max_depth = 100},
                    &result);
    if (!render_text(&result, (struct terminal){.width = 80}, out) || !render_json(&result, out)) {
        abort();
    }
    double total = tally_view(&view).value;
    fclose(out);
    result_release(&result);
    return total;
}

double exercise(const struct reader *reader, struct bytes bytes)
{
    struct error error = {0};
    struct source *source = source_from_bytes("input", bytes, &error);
    struct model *model = model_create();
    double total = -1;
    if (source && reader->recognizes(source_head(source))) {
        if (reader->read(source, model, &error) && model_finish(model)) {
            total = query(model);
        } else if (!*error.cause) {
            abort();
        }
    }
    model_destroy(model);
    source_close(source);
    return total;
}
