#include "analyzer/input/rotation.h"

#include "base/array.h"

#include <ctype.h>
#include <string.h>

static size_t without_suffix(const char *path, size_t length, const char *suffix)
{
    size_t size = strlen(suffix);
    return length >= size && memcmp(path + length - size, suffix, size) == 0 ? length - size
                                                                             : length;
}

/* The JVM numbers the files, and logrotate may date them, as in gc.log-20250506. */
size_t rotation_stem_length(const char *path)
{
    static const char *const SUFFIXES[] = {".gz",  ".bz2", ".xz",     ".zst",
                                           ".lz4", ".zip", ".current"};
    size_t length = strlen(path);
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++) {
        length = without_suffix(path, length, SUFFIXES[i]);
    }
    size_t start = length;
    while (start > 0 &&
           (isdigit((unsigned char)path[start - 1]) || strchr(".-", path[start - 1]))) {
        start--;
    }
    return start < length && !isdigit((unsigned char)path[start]) ? start : length;
}
