/* The file that -o names. */
#include "analyzer/cli/answer.h"

#include "analyzer/input/reader.h"
#include "analyzer/input/walk.h"

#include <string.h>
#include <sys/stat.h>

struct search {
    const struct stat *output;
    bool is_found;
};

/* A file in a folder is an input only if it can be read; an earlier SVG there is not. */
static void compare_file(void *context, struct walked_file file)
{
    struct search *search = context;
    if (file.status->st_dev != search->output->st_dev ||
        file.status->st_ino != search->output->st_ino) {
        return;
    }
    struct error ignored;
    struct source *source = file.is_named ? NULL : source_open(file.path, &ignored);
    search->is_found = file.is_named || (source && reader_for(source, &ignored));
    source_close(source);
}

static bool is_an_input(const struct query *query, const struct stat *output)
{
    struct search search = {.output = output};
    struct error ignored;
    for (size_t i = 0; i < query->input_paths.count && !search.is_found; i++) {
        walk_files(&query->input_paths.items[i], 1,
                   (struct walk_visitor){&search, compare_file, NULL}, &ignored);
    }
    return search.is_found;
}

FILE *query_create_output(struct query *query, struct error *error)
{
    const char *path = arguments_value(query->arguments, "output");
    query->has_own_output = true;
    if (!path || strcmp(path, "-") == 0) {
        return stdout;
    }
    struct stat status;
    if (stat(path, &status) == 0 && is_an_input(query, &status)) {
        error_set(error, path, "it is an input; write to another file");
        return NULL;
    }
    FILE *out = fopen(path, "we");
    if (!out) {
        error_from_errno(error, path, "create it");
    }
    return out;
}

bool query_close_output(struct query *query, FILE *out, bool is_written, struct error *error)
{
    if (out == stdout) {
        return is_written;
    }
    const char *path = arguments_value(query->arguments, "output");
    struct stat status;
    bool is_file = lstat(path, &status) == 0 && S_ISREG(status.st_mode);
    bool has_failed = ferror(out);
    if (fclose(out) != 0 || has_failed) {
        is_written = error_from_errno(error, path, "write it");
    }
    if (!is_written && is_file) {
        remove(path);
    }
    return is_written;
}
