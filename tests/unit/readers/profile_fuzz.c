/* pprof, collapsed stacks and .cpuprofile. */
#include "tests/unit/readers/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct reader *const readers[] = {&pprof_reader, &cpuprofile_reader, &collapsed_reader};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (exercise(readers[i], (struct bytes){data, size}) >= 0) {
            break;
        }
    }
    return 0;
}
