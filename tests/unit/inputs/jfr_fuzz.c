#include "tests/unit/inputs/loading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct model *model = model_create();
    struct error error = {0};

    loading_add(model, &jfr_reader, &(struct bytes){data, size}, 1, &error);
    model_finish(model);
    model_destroy(model);
    return 0;
}
