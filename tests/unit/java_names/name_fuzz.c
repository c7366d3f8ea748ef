/* The first byte is the room for the name, less one. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "profile/java_names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const char *name, size_t length)
{
    if (strlen(name) != length || !utf8_is_valid(name, length)) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t capacity = size > 0 ? (size_t)data[0] + 1 : 0;
    char *name = capacity > 0 ? malloc(capacity) : NULL;
    if (name) {
        check(name, java_text_to_utf8(name, capacity, (const char *)data + 1, size - 1));
        check(name, java_class_name(name, capacity, (const char *)data + 1, size - 1));
    }
    free(name);
    return 0;
}
