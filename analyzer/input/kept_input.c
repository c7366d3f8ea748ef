#include "analyzer/input/kept_input.h"

#include <stdlib.h>
#include <string.h>

struct kept_file {
    const struct reader *reader;
    struct bookmark bookmark;
    struct file_stamp stamp;
    struct source *added; /* during a load, if the file has grown */

    /* What model_reopen drops. */
    uint32_t process;
    struct span span;
    ARRAY(struct fact) facts;
    ARRAY(const char *) warnings;
    struct arena arena; /* of the warnings */
};

static void destroy_file(struct kept_file *file)
{
    file->reader->release_bookmark(&file->bookmark);
    source_close(file->added);
    free(file->facts.items);
    free(file->warnings.items);
    arena_release(&file->arena);
    free(file);
}

void kept_input_release(struct kept_input *input)
{
    for (size_t i = 0; i < input->files.count; i++) {
        destroy_file(input->files.items[i]);
    }
    free(input->files.items);
    interner_release(&input->paths);
    before_logs_release(&input->before_logs);
    free(input->finished.request_names.items);
    *input = (struct kept_input){0};
}

struct kept_file *kept_input_file(const struct kept_input *input, const char *path)
{
    uint32_t id = interner_find(&input->paths, path, strlen(path));
    return id < input->files.count ? input->files.items[id] : NULL;
}

void kept_input_find(struct kept_input *input, const char *path, struct file_stamp stamp)
{
    uint32_t id = interner_find(&input->paths, path, strlen(path));
    struct kept_file *file = id < input->files.count ? input->files.items[id] : NULL;
    if (!file || stamp.device != file->stamp.device || stamp.inode != file->stamp.inode) {
        return;
    }
    if (stamp.size > file->stamp.size && file->bookmark.mark) {
        file->added = source_resume(input->paths.keys.items[id].bytes, file->bookmark.mark);
    }
    input->found_count +=
        file->added ||
        (stamp.size == file->stamp.size &&
         (stamp.modified_ns == file->stamp.modified_ns || file->stamp.modified_ns == 0));
    file->stamp = stamp;
}

bool kept_input_reopen(struct kept_input *input)
{
    if (input->must_start_anew || input->files.count == 0 ||
        input->found_count != input->files.count) {
        kept_input_release(input);
        return false;
    }
    input->found_count = 0;
    model_reopen(input->model, &input->before_logs);
    return true;
}

/* Notes what the file gave: the model's facts and warnings from these on, and its last JVM. */
static void take_notes(struct kept_file *file, const struct source *source, struct model *model,
                       size_t first_fact, size_t first_warning)
{
    if (file->stamp.size != source_file_size(source)) {
        /* It grew between its stamp and its opening, at a time that is not known. */
        file->stamp.size = source_file_size(source);
        file->stamp.modified_ns = 0;
    }
    file->process = model->process;
    file->span = model->jvms.items[model->jvms.count - 1].span;
    file->facts.count = file->warnings.count = 0;
    arena_release(&file->arena);
    file->arena = (struct arena){0};
    for (size_t i = first_fact; i < model->facts.count; i++) {
        model->failed |= !ARRAY_APPEND(&file->facts, model->facts.items[i]);
    }
    for (size_t i = first_warning; i < model->warnings.keys.count; i++) {
        const char *warning = model->warnings.keys.items[i].bytes;
        model->failed |= !ARRAY_APPEND(&file->warnings, arena_format(&file->arena, "%s", warning));
    }
    model->failed |= file->arena.failed;
}

bool kept_input_read_new(struct kept_input *input, const struct reader *reader,
                         struct source *source, struct file_stamp stamp, struct error *error)
{
    struct kept_file *file = calloc(1, sizeof *file);
    if (!file) {
        return error_out_of_memory(error);
    }
    file->reader = reader;
    file->stamp = stamp;
    struct model *model = input->model;
    size_t first_fact = model->facts.count;
    size_t first_warning = model->warnings.keys.count;
    bool is_read = reader->read_on(source, model, &file->bookmark, error);
    input->must_start_anew |= !file->bookmark.can_be_kept;
    if (!is_read || !file->bookmark.can_be_kept || model->failed) {
        destroy_file(file);
        return is_read;
    }
    take_notes(file, source, model, first_fact, first_warning);
    const char *path = source_path(source);
    if (interner_add(&input->paths, path, strlen(path)) != input->files.count ||
        !ARRAY_APPEND(&input->files, file)) {
        input->must_start_anew = true;
        destroy_file(file);
    }
    return true;
}

bool kept_input_read_added(struct kept_input *input, struct kept_file *file, struct error *error)
{
    struct model *model = input->model;
    size_t first_fact = model->facts.count;
    size_t first_warning = model->warnings.keys.count;
    model->process = file->process;
    model->has_epoch = true;
    for (size_t i = 0; i < file->facts.count; i++) {
        model->failed |= !ARRAY_APPEND(&model->facts, file->facts.items[i]);
    }
    size_t outdated_count = file->added && file->bookmark.has_ending_warning;
    for (size_t i = 0; i + outdated_count < file->warnings.count; i++) {
        model_warn(model, "%s", file->warnings.items[i]);
    }
    if (!file->added) {
        model_add_replica_span(model, file->span.start_ns, file->span.end_ns);
        return true;
    }
    bool is_read = file->reader->read_on(file->added, model, &file->bookmark, error);
    if (is_read && file->bookmark.can_be_kept && !model->failed) {
        take_notes(file, file->added, model, first_fact, first_warning);
    } else {
        input->must_start_anew = true;
    }
    source_close(file->added);
    file->added = NULL;
    return is_read;
}
