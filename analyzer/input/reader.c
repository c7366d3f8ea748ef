#include "analyzer/input/reader.h"

const struct reader *reader_for(const struct source *source, struct error *error)
{
    for (unsigned evidence = READER_MAGIC; evidence <= READER_LINES; evidence++) {
        for (const struct reader *const *reader = all_readers; *reader; reader++) {
            if ((*reader)->evidence == evidence && (*reader)->recognizes(source_head(source))) {
                return *reader;
            }
        }
    }
    if (source_damage(source)) {
        error_set(error, source_path(source), "cannot read it: %s", source_damage(source));
        return NULL;
    }
    struct arena arena = {0};
    const char *names = "";
    for (const struct reader *const *reader = all_readers; *reader; reader++) {
        names = arena_format(&arena, "%s%s%s", names, *names ? ", " : "", (*reader)->name);
    }
    error_set(error, source_path(source), "not in a format that jvmprof reads (%s)", names);
    arena_release(&arena);
    return NULL;
}
