/* A file of any format, through gzip, zip, UTF-16 and the choice of a reader. */
#include <stdlib.h>
#include <unistd.h>

#include "analyzer/input/load.h"
#include "tests/unit/readers/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct memory_file file = exercise_file((struct bytes){data, size});
    struct error error = {0};
    struct model *model = load_model(&(const char *){file.path}, 1, ALL_EVENTS, &error);
    if (model) {
        exercise_one_use(model, size);
    } else if (!*error.cause) {
        abort();
    }
    model_destroy(model);
    close(file.descriptor);
    return 0;
}
