/* Reads the input as a JFR file, and writes what it gave as one. */
#include <stdlib.h>

#include "analyzer/formats/export_format.h"
#include "tests/unit/inputs/loading.h"

/* The export repeats a CPU sample for each interval, which is slow for a huge one. */
#define MAX_CPU_SAMPLE_NS (100 * NS_PER_MILLISECOND)

extern const struct export_format jfr_export;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void export_all(const struct model *model)
{
    const struct selection everything = {0};
    struct arena arena = {0};
    struct error error = {0};
    struct view view;
    FILE *out = fopen("/dev/null", "w");

    if (!out || !view_open(&view, model, &everything, &arena, &error) ||
        !jfr_export.write(&view, out, &error) || fclose(out) != 0) {
        abort();
    }
    arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct model *model = model_create();
    struct error error = {0};

    model->wanted_events |= size % 2 ? TOTALS_ONLY : 0;
    size_t read_count = loading_add(model, &jfr_reader, &(struct bytes){data, size}, 1, &error);

    if (model_finish(model) && read_count > 0 &&
        model->events[EVENT_CPU].largest_value <= MAX_CPU_SAMPLE_NS) {
        export_all(model);
    }
    model_destroy(model);
    return 0;
}
