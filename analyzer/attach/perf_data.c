#include "analyzer/attach/perf_data.h"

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

static const char *text_in_entry(const char *start, const struct entry *entry, uint32_t offset)
{
    return offset < entry->size && memchr(start + offset, '\0', entry->size - offset)
               ? start + offset
               : NULL;
}

const char *perf_data_string(const char *data, size_t size, const char *name)
{
    struct prologue prologue;
    struct entry entry;
    if (size < sizeof prologue || memcmp(data, MAGIC, sizeof prologue.magic) != 0) {
        return NULL;
    }
    memcpy(&prologue, data, sizeof prologue);
    size_t offset = prologue.first_entry;
    for (uint32_t i = 0; i < prologue.entry_count && offset + sizeof entry <= size; i++) {
        memcpy(&entry, data + offset, sizeof entry);
        if (entry.size < sizeof entry || entry.size > size - offset) {
            return NULL;
        }
        const char *entry_name = text_in_entry(data + offset, &entry, entry.name_offset);
        if (entry_name && entry.type == 'B' && strcmp(entry_name, name) == 0) {
            return text_in_entry(data + offset, &entry, entry.data_offset);
        }
        offset += entry.size;
    }
    return NULL;
}
