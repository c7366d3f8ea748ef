#include "tests/unit/source/exercise.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!exercise_source((const char *)data, size)) {
        abort();
    }
    return 0;
}
