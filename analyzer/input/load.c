#include "analyzer/input/load.h"

#include "analyzer/input/archive.h"
#include "analyzer/input/coverage.h"
#include "analyzer/input/other_formats.h"
#include "analyzer/input/reader.h"
#include "analyzer/input/rotation.h"
#include "analyzer/input/text.h"
#include "analyzer/input/walk.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    NAMED_SKIPS = 5
};

struct file {
    const char *path;
    uint64_t size;
    bool is_named;           /* on the command line, and not merely found in a folder */
    struct source *deferred; /* a pipe that waits for the last round, as it cannot be reopened */
    bool is_done;
    struct archive *archive; /* that holds it, as this entry; or NULL */
    size_t entry;
    uint32_t rotation;
    const char *why_unread; /* until it is known whether others of its rotation were read */
};

struct rotation {
    size_t file_count;
    bool is_read; /* one of its files at least, as a log */
    bool has_skipped_file;
};

struct reader_state {
    const struct reader *reader;
    void *state;
};

struct load {
    const struct load_plan *plan;
    struct model *model;
    struct arena arena;
    ARRAY(struct file) files;
    ARRAY(struct archive *) archives;
    struct interner stems;
    ARRAY(struct rotation) rotations; /* by stem */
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

static void append_file(struct load *load, struct file file)
{
    file.rotation = interner_add(&load->stems, file.path, rotation_stem_length(file.path));
    if (file.rotation == NO_ID || load->arena.failed ||
        (file.rotation == load->rotations.count &&
         !ARRAY_APPEND(&load->rotations, (struct rotation){0})) ||
        !ARRAY_APPEND(&load->files, file)) {
        load->model->failed = true;
        return;
    }
    load->rotations.items[file.rotation].file_count++;
}

int compare_unread_files(const void *left, const void *right)
{
    return strcmp(((const struct unread_file *)left)->path,
                  ((const struct unread_file *)right)->path);
}

static bool leave_unread(struct load *load, const char *path)
{
    struct unread_files unread = load->plan->unread;
    const struct unread_file *file =
        unread.count > 0 ? bsearch(&(struct unread_file){.path = path}, unread.items, unread.count,
                                   sizeof *file, compare_unread_files)
                         : NULL;
    if (file) {
        load->model->failed |= !ARRAY_APPEND(&load->model->spans, file->span);
        load->model->has_epoch = load->model->lacks_details = true;
        load->model->file_count++;
    }
    return file != NULL;
}

static void add_file(void *context, struct walked_file found)
{
    struct load *load = context;
    if (leave_unread(load, found.path)) {
        return;
    }
    struct file file = {.path = arena_format(&load->arena, "%s", found.path),
                        .size = (uint64_t)found.status->st_size,
                        .is_named = found.is_named};
    load->total_size += file.size;
    append_file(load, file);
}

/* A folder's jars are zip archives too, and hold nothing for us. */
static bool is_archive_to_open(const struct file *file, const struct source *source)
{
    const char *suffix = strrchr(file->path, '.');
    return !file->archive && archive_recognizes(source_head(source)) &&
           (file->is_named || (suffix && strcasecmp(suffix, ".zip") == 0));
}

static bool add_archive(struct load *load, const char *path, struct error *error)
{
    struct archive *archive = archive_open(path, error);
    if (archive && !ARRAY_APPEND(&load->archives, archive)) {
        archive_close(archive);
        return error_out_of_memory(error);
    }
    for (size_t i = 0; archive && i < archive_count(archive); i++) {
        const char *name = archive_name(archive, i);
        if (name) {
            append_file(load, (struct file){.path = arena_format(&load->arena, "%s/%s", path, name),
                                            .archive = archive,
                                            .entry = i});
        }
    }
    return archive != NULL;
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
    if (!reader->allows_thinning) {
        thinning_hold(load->model);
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

static struct source *open_file(struct file *file, struct error *error)
{
    struct source *source = file->deferred;
    file->deferred = NULL;
    if (source) {
        return source;
    }
    return file->archive ? archive_source(file->archive, file->entry, file->path, error)
                         : source_open(file->path, error);
}

static bool read_source(struct load *load, const struct file *file, const struct reader *reader,
                        struct source *source, struct error *error)
{
    source_report_to(source, &load->progress, load->done_size);
    model_enter_process(load->model, file->path);
    size_t first_fact = load->model->facts.count;
    size_t first_jvm = load->model->jvms.count;
    struct error failure = {0};
    if (!run_reader(load, reader, source, &failure)) {
        /* Then `error` already says which formats there are. */
        *error =
            strcmp(failure.cause, READER_FOUND_NOTHING) == 0 && *error->cause ? *error : failure;
        return false;
    }
    coverage_add_file(&load->coverage, load->model, first_fact, first_jvm);
    load->model->file_count++;
    load->rotations.items[file->rotation].is_read |= reader->may_start_late;
    return true;
}

static bool is_other_text(const struct source *source)
{
    struct bytes head = source_head(source);
    return !source_damage(source) && text_is_likely(head) && !other_format_of(head);
}

static bool read_file(struct load *load, size_t index, bool is_last_round, struct error *error)
{
    struct file *file = &load->files.items[index];
    *error = (struct error){0};
    struct source *source = open_file(file, error);
    if (source && is_archive_to_open(file, source)) {
        source_close(source);
        file->is_done = true;
        return add_archive(load, file->path, error);
    }
    const struct reader *known = source ? reader_for(source, error) : NULL;
    const struct reader *reader = source && !known ? reader_for_long_text(source) : known;
    if (reader && reader->reads_last && !is_last_round) {
        if (file->size == 0 && !file->archive) {
            file->deferred = source;
        } else {
            source_close(source);
        }
        return true;
    }
    bool is_read = reader && read_source(load, file, reader, source, error);
    bool has_nothing =
        source ? !known && is_other_text(source) : strcmp(error->cause, SOURCE_IS_EMPTY) == 0;
    source_close(source);
    file->is_done = true;
    load->done_size += file->size;
    if (load->model->failed || error->is_out_of_memory) {
        return error_out_of_memory(error);
    }
    if (!is_read && has_nothing && load->rotations.items[file->rotation].file_count > 1) {
        file->why_unread = arena_format(&load->arena, "%s", error->cause);
        return true;
    }
    return is_read;
}

static bool read_files(struct load *load, bool is_last_round, struct error *error)
{
    bool is_read = true;
    for (size_t i = 0; i < load->files.count && is_read && !load->model->failed; i++) {
        if (!load->files.items[i].is_done && !read_file(load, i, is_last_round, error)) {
            is_read = !load->files.items[i].is_named && !error->is_out_of_memory;
            error_name_file(error, load->files.items[i].path);
            skip(load, error);
            load->rotations.items[load->files.items[i].rotation].has_skipped_file = true;
        }
    }
    finish_readers(load);
    return is_read;
}

/* The newest file of a log's rotation is often empty, or has only the JVM's last words. */
static bool settle_unread(struct load *load, struct error *error)
{
    for (size_t i = 0; i < load->files.count; i++) {
        const struct file *file = &load->files.items[i];
        const struct rotation *rotation = &load->rotations.items[file->rotation];
        load->model->may_lack_pauses |= rotation->is_read && rotation->has_skipped_file;
        if (file->why_unread && !rotation->is_read) {
            error_set(error, file->path, "%s", file->why_unread);
            if (file->is_named) {
                return false;
            }
            skip(load, error);
        }
    }
    return true;
}

static bool fill(struct load *load, const char *const *paths, size_t path_count,
                 struct error *error)
{
    if (!walk_files(paths, path_count, (struct walk_visitor){load, add_file, skip}, error)) {
        return false;
    }
    load->progress = progress_start("Reading", load->total_size);
    if (!read_files(load, false, error) || !read_files(load, true, error) ||
        !settle_unread(load, error)) {
        return false;
    }
    if (load->skipped_count > NAMED_SKIPS) {
        model_warn(load->model, "Skipped %zu more file%s.", load->skipped_count - NAMED_SKIPS,
                   plural_s((double)(load->skipped_count - NAMED_SKIPS)));
    }
    coverage_warn(&load->coverage, load->model);
    thinning_finish(load->model);
    if (!model_finish(load->model)) {
        return error_out_of_memory(error);
    }
    if (load->model->file_count == 0 && load->skipped_count > 0) {
        return error_set(error, paths[0], "no file in the %s can be read; %s: %s",
                         load->archives.count > 0 ? "archive" : "folder", load->first_skip.path,
                         load->first_skip.cause);
    }
    return load->model->file_count > 0 || error_set(error, paths[0], "the folder has no files");
}

struct model *load_planned(const char *const *paths, size_t path_count,
                           const struct load_plan *plan, struct error *error)
{
    struct load load = {.plan = plan, .model = model_create()};
    if (!load.model) {
        error_out_of_memory(error);
        return NULL;
    }
    load.model->wanted_events = plan->wanted_events;
    load.model->wanted_type = plan->wanted_type;
    load.model->wanted_time = plan->time;
    if (plan->thinning.start_count > 0) {
        thinning_start(load.model, plan->thinning);
    }
    if (!fill(&load, paths, path_count, error)) {
        load.model->failed = true;
        thinning_finish(load.model);
        model_destroy(load.model);
        load.model = NULL;
    }
    progress_finish(&load.progress);
    for (size_t i = 0; i < load.files.count; i++) {
        source_close(load.files.items[i].deferred);
    }
    for (size_t i = 0; i < load.archives.count; i++) {
        archive_close(load.archives.items[i]);
    }
    free(load.archives.items);
    interner_release(&load.stems);
    free(load.rotations.items);
    free(load.files.items);
    free(load.states.items);
    arena_release(&load.arena);
    return load.model;
}

struct model *load_model(const char *const *paths, size_t path_count, unsigned wanted_events,
                         struct error *error)
{
    return load_planned(paths, path_count, &(struct load_plan){.wanted_events = wanted_events},
                        error);
}
