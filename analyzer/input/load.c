#include "analyzer/input/load.h"

#include "analyzer/input/load_state.h"
#include "analyzer/input/other_formats.h"
#include "analyzer/input/text.h"

#include <stdlib.h>
#include <string.h>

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

static struct source *open_file(const struct load *load, struct file *file, struct error *error)
{
    struct source *source = file->deferred;
    file->deferred = NULL;
    if (source) {
        return source;
    }
    if (file->archive) {
        return archive_source(file->archive, file->entry, file->path, error);
    }
    return load->plan->kept ? source_open_marking(file->path, error)
                            : source_open(file->path, error);
}

static bool read_and_keep(struct load *load, const struct file *file, const struct reader *reader,
                          struct source *source, struct error *error)
{
    struct kept_input *kept = load->plan->kept;
    if (reader->read_on && source_file_size(source) > 0) {
        return kept_input_read_new(kept, reader, source, file->stamp, error);
    }
    if (reader->reads_last) {
        before_logs_save(&kept->before_logs, load->model);
    } else {
        kept->must_start_anew = true;
    }
    return run_reader(load, reader, source, error);
}

static bool read_kept(struct load *load, struct file *file, struct kept_file *kept,
                      struct error *error)
{
    size_t first_fact = load->model->facts.count;
    size_t first_jvm = load->model->jvms.count;
    file->is_done = true;
    load->done_size += file->stamp.size;
    if (!kept_input_read_added(load->plan->kept, kept, error)) {
        return false;
    }
    coverage_add_file(&load->coverage, load->model, first_fact, first_jvm);
    load->model->file_count++;
    return true;
}

static bool read_source(struct load *load, const struct file *file, const struct reader *reader,
                        struct source *source, struct error *error)
{
    source_report_to(source, &load->progress, load->done_size);
    model_enter_process(load->model, file->path);
    size_t first_fact = load->model->facts.count;
    size_t first_jvm = load->model->jvms.count;
    struct error failure = {0};
    if (load->plan->kept ? !read_and_keep(load, file, reader, source, &failure)
                         : !run_reader(load, reader, source, &failure)) {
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
    struct kept_file *kept =
        load->plan->kept ? kept_input_file(load->plan->kept, file->path) : NULL;
    if (kept) {
        return read_kept(load, file, kept, error);
    }
    struct source *source = open_file(load, file, error);
    if (source && file_is_archive_to_open(file, source)) {
        source_close(source);
        file->is_done = true;
        return load_add_archive(load, file->path, error);
    }
    const struct reader *known = source ? reader_for(source, error) : NULL;
    const struct reader *reader = source && !known ? reader_for_long_text(source) : known;
    if (reader && reader->reads_last && !is_last_round) {
        if (file->stamp.size == 0 && !file->archive) {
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
    load->done_size += file->stamp.size;
    if (load->model->failed || error->is_out_of_memory) {
        return error_out_of_memory(error);
    }
    if (!is_read && has_nothing && load->rotations.items[file->rotation].file_count > 1) {
        file->why_unread = arena_format(&load->arena, "%s", error->cause);
        return true;
    }
    return is_read;
}

/* A model that is in use must become whole again, so its load goes on after a failure. */
static bool read_files(struct load *load, bool is_last_round, struct error *error)
{
    bool is_read = true;
    for (size_t i = 0;
         i < load->files.count && (is_read || !load->own_model) && !load->model->failed; i++) {
        struct error failure;
        if (!load->files.items[i].is_done && !read_file(load, i, is_last_round, &failure)) {
            error_name_file(&failure, load->files.items[i].path);
            load_skip(load, &failure);
            load->rotations.items[load->files.items[i].rotation].has_skipped_file = true;
            load->model->failed |= failure.is_out_of_memory;
            if (load->files.items[i].is_named || failure.is_out_of_memory) {
                *error = failure;
                is_read = false;
            }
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
            load_skip(load, error);
        }
    }
    return true;
}

/* Goes on with the model of the last load, if that can be done. */
static void take_up_kept_model(struct load *load)
{
    struct kept_input *kept = load->plan->kept;
    for (size_t i = 0; i < load->files.count; i++) {
        kept_input_find(kept, load->files.items[i].path, load->files.items[i].stamp);
    }
    kept->must_start_anew |= load->model->failed;
    if (!kept_input_reopen(kept)) {
        kept->model = load->model;
        return;
    }
    for (size_t i = 0; i < load->model->warnings.keys.count; i++) {
        model_warn(kept->model, "%s", (const char *)load->model->warnings.keys.items[i].bytes);
    }
    model_destroy(load->own_model);
    load->own_model = NULL;
    load->model = kept->model;
}

static bool finish_model(struct load *load)
{
    if (load->skipped_count > NAMED_SKIPS) {
        model_warn(load->model, "Skipped %zu more file%s.", load->skipped_count - NAMED_SKIPS,
                   plural_s((double)(load->skipped_count - NAMED_SKIPS)));
    }
    coverage_warn(&load->coverage, load->model);
    thinning_finish(load->model);
    struct kept_input *kept = load->plan->kept;
    load->model->failed |= kept && !kept->must_start_anew
                               ? !model_finish_added(load->model, &kept->finished)
                               : !model_finish(load->model);
    return !load->model->failed;
}

static bool fill(struct load *load, const char *const *paths, size_t path_count,
                 struct error *error)
{
    if (!walk_files(paths, path_count, (struct walk_visitor){load, load_add_file, load_skip},
                    error)) {
        return false;
    }
    if (load->plan->kept) {
        take_up_kept_model(load);
    }
    load->progress = progress_start("Reading", load->total_size);
    bool is_read = read_files(load, false, error);
    if (is_read || !load->own_model) {
        is_read = read_files(load, true, error) && is_read && settle_unread(load, error);
    }
    if ((is_read || !load->own_model) && !finish_model(load)) {
        return error_out_of_memory(error);
    }
    if (!is_read) {
        return false;
    }
    if (load->model->file_count == 0 && load->skipped_count > 0) {
        return error_set(error, paths[0], "no file in the %s can be read; %s: %s",
                         load->archives.count > 0 ? "archive" : "folder", load->first_skip.path,
                         load->first_skip.cause);
    }
    return load->model->file_count > 0 || error_set(error, paths[0], "the folder has no files");
}

static void discard_own_model(struct load *load)
{
    if (!load->own_model) {
        return;
    }
    if (load->plan->kept && load->plan->kept->model == load->own_model) {
        kept_input_release(load->plan->kept);
    }
    load->own_model->failed = true;
    thinning_finish(load->own_model);
    model_destroy(load->own_model);
}

struct model *load_planned(const char *const *paths, size_t path_count,
                           const struct load_plan *plan, struct error *error)
{
    struct load load = {.plan = plan, .model = model_create()};
    if (!load.model) {
        error_out_of_memory(error);
        return NULL;
    }
    load.own_model = load.model;
    load.model->wanted_events = plan->wanted_events;
    load.model->wanted_type = plan->wanted_type;
    load.model->wanted_time = plan->time;
    if (plan->thinning.start_count > 0) {
        thinning_start(load.model, plan->thinning);
    }
    if (!fill(&load, paths, path_count, error)) {
        discard_own_model(&load);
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
