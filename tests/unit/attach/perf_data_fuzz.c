#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/jvm/perf_data.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = perf_data_string((const char *)data, size, "sun.rt.javaCommand");
    perf_data_number((const char *)data, size, "sun.rt.createVmEndTime");
    if (text && strlen(text) >= size) {
        abort();
    }
    return 0;
}
