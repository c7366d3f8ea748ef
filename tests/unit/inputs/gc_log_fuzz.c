/* A form feed splits the input into two logs, and a leading one makes the first a recording. */
#include <string.h>

#include "tests/unit/inputs/loading.h"
#include "tests/unit/readers/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *split = size > 1 ? memchr(data + 1, '\f', size - 1) : NULL;
    size_t first_size = split ? (size_t)(split - data) : size;
    const struct bytes logs[] = {{data, first_size}, {data + first_size, size - first_size}};
    struct model *model = model_create();
    struct error error = {0};

    if (split && data[0] == '\f') {
        loading_add(model, &gc_log_reader, &logs[0], 1, &error);
        loading_add(model, &gc_log_reader, &logs[1], 1, &error);
    } else {
        loading_add(model, &gc_log_reader, logs, split ? 2 : 1, &error);
    }
    if (model_finish(model)) {
        exercise_one_use(model, size);
    }
    model_destroy(model);
    return 0;
}
