#include "analyzer/input/reader.h"

#include "analyzer/input/other_formats.h"
#include "analyzer/input/text.h"

const struct reader *reader_for(const struct source *source, struct error *error)
{
    const char *other = other_format_of(source_head(source));
    if (other) {
        error_set(error, source_path(source), "%s", other);
        return NULL;
    }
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

const struct reader *reader_for_long_text(const struct source *source)
{
    struct bytes head = source_head(source);
    const struct reader *const *reader = all_readers;
    while (*reader && !(*reader)->may_start_late) {
        reader++;
    }
    bool may_be_late =
        head.size == SOURCE_HEAD_SIZE && text_is_likely(head) && !other_format_of(head);
    return may_be_late ? *reader : NULL;
}
