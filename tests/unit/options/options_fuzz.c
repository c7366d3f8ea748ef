#include <stdlib.h>
#include <string.h>

#include "agent/options/options.h"
#include "agent/options/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct options options;
    char *text = strndup((const char *)data, size);
    if (options_parse(&options, text) != (options.error[0] == '\0')) {
        abort();
    }
    free(text);
    return 0;
}
