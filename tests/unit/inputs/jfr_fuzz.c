/* Reads the input as a JFR file, and by its size either merges repeats or uses the model. */
#include "tests/unit/inputs/loading.h"
#include "tests/unit/readers/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct model *model = model_create();
    struct error error = {0};
    bool has_times = size % 4 != 0;

    model->wanted_events |= has_times ? 0 : TOTALS_ONLY;
    size_t read_count = loading_add(model, &jfr_reader, &(struct bytes){data, size}, 1, &error);

    if (model_finish(model) && read_count > 0 && has_times) {
        exercise_one_use(model, size / 4);
    }
    model_destroy(model);
    return 0;
}
