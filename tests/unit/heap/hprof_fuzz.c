#include "tests/unit/heap/exercise.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!heap_exercise((struct bytes){data, size})) {
        abort();
    }
    return 0;
}
