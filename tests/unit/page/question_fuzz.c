#include "tests/unit/page/planted.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct model *model;
    model = model ? model : planted_model();
    struct buffer answer = planted_ask(model, (const char *)data, size);
    buffer_release(&answer);
    return 0;
}
