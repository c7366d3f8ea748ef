/* Lists the files that a load is to read. */
#include "analyzer/input/load.h"
#include "analyzer/input/load_state.h"
#include "analyzer/input/rotation.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

void load_skip(void *context, const struct error *reason)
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
        load->model->has_epoch = load->model->lacks_details = load->model->has_unread_time = true;
        load->model->file_count++;
    }
    return file != NULL;
}

void load_add_file(void *context, struct walked_file found)
{
    struct load *load = context;
    if (leave_unread(load, found.path)) {
        return;
    }
    struct file file = {.path = arena_format(&load->arena, "%s", found.path),
                        .stamp = {found.status->st_dev, found.status->st_ino,
                                  (uint64_t)found.status->st_size, walked_modified_ns(found)},
                        .is_named = found.is_named};
    load->total_size += file.stamp.size;
    append_file(load, file);
}

/* A folder's jars are zip archives too, and hold nothing for us. */
bool file_is_archive_to_open(const struct file *file, const struct source *source)
{
    const char *suffix = strrchr(file->path, '.');
    return !file->archive && archive_recognizes(source_head(source)) &&
           (file->is_named || (suffix && strcasecmp(suffix, ".zip") == 0));
}

bool load_add_archive(struct load *load, const char *path, struct error *error)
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
