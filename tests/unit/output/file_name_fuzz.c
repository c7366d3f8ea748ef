/* The input is both a pattern from the options and the name of a file in the folder. */
#include <stdlib.h>
#include <string.h>

#include "agent/output/file_names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char path[PATH_MAX];
    file_name_expand(path, text, 0);
    file_name_number(path, text, 2);
    file_name_is_rotated(text, "shop");
    if (file_name_rotated(path, ".", text, 0, 1) &&
        !file_name_is_rotated(strrchr(path, '/') + 1, text)) {
        abort();
    }
    free(text);
    return 0;
}
