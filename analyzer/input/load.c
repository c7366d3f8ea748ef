#include "analyzer/input/load.h"

#include "analyzer/input/coverage.h"
#include "analyzer/input/reader.h"
#include "analyzer/input/walk.h"

#include <stdlib.h>

enum {
    NAMED_SKIPS = 5
};

struct file {
    const char *path;
    uint64_t size;
    bool is_named;           /* on the command line, and not merely found in a folder */
    struct source *deferred; /* a pipe that waits for the last round, as it cannot be reopened */
    bool is_done;
};

struct reader_state {
    const struct reader *reader;
    void *state;
};

struct load {
    struct model *model;
    struct arena arena;
    ARRAY(struct file) files;
    ARRAY(struct reader_state) states;
    struct progress progress;
    struct coverage coverage;
    uint64_t total_size;
    uint64_t done_size;
    size_t skipped_count;
    struct error first_skip;
};

static void skip(void *context, const struct error *reason)
{
    struct load *load = context;
    if (load->skipped_count++ == 0) {
        load->first_skip = *reason;
    }
    if (load->skipped_count <= NAMED_SKIPS) {
        model_warn(load->model, "Skipped %s: %s.", reason->path, reason->cause);
    }
}

static void add_file(void *context, struct walked_file found)
{
    struct load *load = context;
    struct file file = {.path = arena_format(&load->arena, "%s", found.path),
                        .size = (uint64_t)found.status->st_size,
                        .is_named = found.is_named};
    load->total_size += file.size;
    load->model->failed |= !ARRAY_APPEND(&load->files, file) || load->arena.failed;
}

static bool run_reader(struct load *load, const struct reader *reader, struct source *source,
                       struct error *error)
{
    size_t index = 0;
    while (index < load->states.count && load->states.items[index].reader != reader) {
        index++;
    }
    if (index == load->states.count &&
        !ARRAY_APPEND(&load->states, (struct reader_state){.reader = reader})) {
        return error_out_of_memory(error);
    }
    load->model->reader_state = load->states.items[index].state;
    bool is_read = reader->read(source, load->model, error);
    load->states.items[index].state = load->model->reader_state;
    return is_read;
}

static void finish_readers(struct load *load)
{
    for (size_t i = 0; i < load->states.count; i++) {
        load->model->reader_state = load->states.items[i].state;
        if (load->model->reader_state) {
            load->states.items[i].reader->finish(load->model);
        }
    }
    load->model->reader_state = NULL;
    load->states.count = 0;
}

static bool read_file(struct load *load, struct file *file, bool is_last_round, struct error *error)
{
    struct source *source = file->deferred ? file->deferred : source_open(file->path, error);
    const struct reader *reader = source ? reader_for(source, error) : NULL;
    file->deferred = NULL;
    if (reader && reader->reads_last && !is_last_round) {
        if (file->size == 0) {
            file->deferred = source;
        } else {
            source_close(source);
        }
        return true;
    }
    bool is_read = false;
    if (reader) {
        source_report_to(source, &load->progress, load->done_size);
        model_enter_process(load->model, file->path);
        size_t first_fact = load->model->facts.count;
        size_t first_jvm = load->model->jvms.count;
        is_read = run_reader(load, reader, source, error);
        if (is_read) {
            coverage_add_file(&load->coverage, load->model, first_fact, first_jvm);
        }
    }
    source_close(source);
    file->is_done = true;
    load->done_size += file->size;
    load->model->file_count += is_read;
    return load->model->failed ? error_out_of_memory(error) : is_read;
}

static bool read_files(struct load *load, bool is_last_round, struct error *error)
{
    bool is_read = true;
    for (size_t i = 0; i < load->files.count && is_read && !load->model->failed; i++) {
        struct file *file = &load->files.items[i];
        if (!file->is_done && !read_file(load, file, is_last_round, error)) {
            is_read = !file->is_named && !error->is_out_of_memory;
            error_name_file(error, file->path);
            skip(load, error);
        }
    }
    finish_readers(load);
    return is_read;
}

static bool fill(struct load *load, const char *const *paths, size_t path_count,
                 struct error *error)
{
    if (!walk_files(paths, path_count, (struct walk_visitor){load, add_file, skip}, error)) {
        return false;
    }
    load->progress = progress_start("Reading", load->total_size);
    if (!read_files(load, false, error) || !read_files(load, true, error)) {
        return false;
    }
    if (load->skipped_count > NAMED_SKIPS) {
        model_warn(load->model, "Skipped %zu more file%s.", load->skipped_count - NAMED_SKIPS,
                   plural_s((double)(load->skipped_count - NAMED_SKIPS)));
    }
    coverage_warn(&load->coverage, load->model);
    if (!model_finish(load->model)) {
        return error_out_of_memory(error);
    }
    if (load->model->file_count == 0 && load->skipped_count > 0) {
        return error_set(error, paths[0], "no file in the folder can be read; %s: %s",
                         load->first_skip.path, load->first_skip.cause);
    }
    return load->model->file_count > 0 || error_set(error, paths[0], "the folder has no files");
}

static struct model *load_wanted(const char *const *paths, size_t path_count,
                                 unsigned wanted_events, const char *wanted_type,
                                 struct error *error)
{
    struct load load = {.model = model_create()};
    if (!load.model) {
        error_out_of_memory(error);
        return NULL;
    }
    load.model->wanted_events = wanted_events;
    load.model->wanted_type = wanted_type;
    if (!fill(&load, paths, path_count, error)) {
        model_destroy(load.model);
        load.model = NULL;
    }
    progress_finish(&load.progress);
    for (size_t i = 0; i < load.files.count; i++) {
        source_close(load.files.items[i].deferred);
    }
    free(load.files.items);
    free(load.states.items);
    arena_release(&load.arena);
    return load.model;
}

struct model *load_model(const char *const *paths, size_t path_count, unsigned wanted_events,
                         struct error *error)
{
    return load_wanted(paths, path_count, wanted_events, NULL, error);
}

struct model *load_sample_type(const char *const *paths, size_t path_count, const char *type,
                               struct error *error)
{
    return load_wanted(paths, path_count, 0, type, error);
}
