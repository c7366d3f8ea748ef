#include "tests/unit/inputs/loading.h"
#include "tests/unit/seeds.h"

#include <string.h>

size_t loading_add(struct model *model, const struct reader *reader, const struct bytes *files,
                   size_t file_count, struct error *error)
{
    size_t read_count = 0;

    for (size_t i = 0; i < file_count; i++) {
        seed_offer(reader == &jfr_reader ? "jfr" : "gc_log", files[i].data, files[i].size);
        struct source *source = source_from_bytes("input", files[i], error);
        if (source && reader->recognizes(source_head(source))) {
            read_count += reader->read(source, model, error);
        }
        source_close(source);
    }
    if (model->reader_state) {
        reader->finish(model);
        model->reader_state = NULL;
    }
    return read_count;
}

bool loading_warned(const struct model *model, const char *words)
{
    for (size_t i = 0; i < model->warnings.keys.count; i++) {
        if (strstr(model->warnings.keys.items[i].bytes, words)) {
            return true;
        }
    }
    return false;
}

uint64_t loading_random(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 24) % limit;
}
