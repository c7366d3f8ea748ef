/* A source's whole content at once, and the limits on how far it may expand. */
#include "analyzer/input/source.h"
#include "analyzer/input/source_state.h"
#include "base/units.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    MAX_EXPANSION = 200,
    FREE_EXPANSION_SIZE = 64 * 1000 * 1000,
};

bool source_check_ratio(const char *path, double expanded_size, uint64_t stored_size,
                        struct error *error)
{
    return expanded_size <= FREE_EXPANSION_SIZE ||
           expanded_size / MAX_EXPANSION <= (double)stored_size ||
           error_set(error, path, "it expands more than %d times; decompress it into a file first",
                     MAX_EXPANSION);
}

bool source_check_expansion(const struct source *source, struct error *error)
{
    uint64_t stored_size = source->other.read ? source->other.stored_size : source->file_offset;
    return source_check_ratio(source->path, (double)source->inflated_size, stored_size, error);
}

bool source_contents(struct source *source, size_t limit, struct bytes *contents,
                     struct error *error)
{
    if (source->is_regular && !source->is_gzipped) {
        void *mapping =
            mmap(NULL, source->file_size, PROT_READ, MAP_PRIVATE, source->descriptor, 0);
        if (mapping == MAP_FAILED) {
            return error_from_errno(error, source->path, "map it");
        }
        source->mapping = mapping;
        *contents = (struct bytes){mapping, source->file_size};
        return true;
    }
    size_t count;
    do {
        if (!ARRAY_RESERVE(&source->expanded, source->expanded.count + STEP_SIZE)) {
            return error_out_of_memory(error);
        }
        count = source_read(source, source->expanded.items + source->expanded.count, STEP_SIZE);
        source->expanded.count += count;
        if (!source_check_expansion(source, error)) {
            return false;
        }
        if (source->expanded.count > limit) {
            return error_set(error, source->path,
                             "it expands to more than %s; decompress it into a file first",
                             quantity_format((double)limit, UNIT_BYTES).text);
        }
    } while (count == STEP_SIZE);
    *contents = (struct bytes){source->expanded.items, source->expanded.count};
    return true;
}

struct kept_contents source_keep_contents(struct source *source)
{
    struct kept_contents contents = {{source->expanded.items, source->expanded.count}, false};
    if (source->mapping) {
        contents = (struct kept_contents){{source->mapping, source->file_size}, true};
    }
    source->mapping = NULL;
    source->expanded.items = NULL;
    return contents;
}

void kept_contents_release(struct kept_contents *contents)
{
    if (contents->is_mapped) {
        munmap((void *)contents->bytes.data, contents->bytes.size);
    } else {
        free((void *)contents->bytes.data);
    }
    *contents = (struct kept_contents){0};
}
