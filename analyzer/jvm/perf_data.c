#include "analyzer/jvm/perf_data.h"

#include <stdint.h>
#include <string.h>

#define MAGIC "\xca\xfe\xc0\xc0"

/* In the byte order of this machine, as the JVM runs on it. */
struct prologue {
    char magic[4];
    uint8_t unread[20];
    uint32_t first_entry;
    uint32_t entry_count;
};

struct entry {
    uint32_t size;
    uint32_t name_offset;
    uint32_t vector_length;
    char type;
    uint8_t unread[3];
    uint32_t data_offset;
};

/* The value's bytes, to the end of its entry; or NULL. */
static const char *find_value(const char *data, size_t size, const char *name, char type,
                              size_t *value_size)
{
    struct prologue prologue;
    struct entry entry;
    if (size < sizeof prologue || memcmp(data, MAGIC, sizeof prologue.magic) != 0) {
        return NULL;
    }
    memcpy(&prologue, data, sizeof prologue);
    size_t offset = prologue.first_entry;
    size_t name_size = strlen(name) + 1;
    for (uint32_t i = 0; i < prologue.entry_count && offset + sizeof entry <= size; i++) {
        memcpy(&entry, data + offset, sizeof entry);
        if (entry.size < sizeof entry || entry.size > size - offset ||
            entry.data_offset > entry.size) {
            return NULL;
        }
        if (entry.type == type && entry.name_offset + name_size <= entry.size &&
            memcmp(data + offset + entry.name_offset, name, name_size) == 0) {
            *value_size = entry.size - entry.data_offset;
            return data + offset + entry.data_offset;
        }
        offset += entry.size;
    }
    return NULL;
}

const char *perf_data_string(const char *data, size_t size, const char *name)
{
    size_t value_size = 0;
    const char *value = find_value(data, size, name, 'B', &value_size);
    return value && memchr(value, '\0', value_size) ? value : NULL;
}

int64_t perf_data_number(const char *data, size_t size, const char *name)
{
    size_t value_size = 0;
    const char *value = find_value(data, size, name, 'J', &value_size);
    int64_t number = -1;
    if (value && value_size >= sizeof number) {
        memcpy(&number, value, sizeof number);
    }
    return number;
}
