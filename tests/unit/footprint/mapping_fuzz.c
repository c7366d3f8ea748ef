#include <stdlib.h>
#include <string.h>

#include "agent/footprint/mappings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *line = strndup((const char *)data, size);
    struct mapping mapping;
    if (line != NULL && mapping_parse(line, &mapping) && strlen(mapping.name) > size) {
        abort();
    }
    free(line);
    return 0;
}
