#include "analyzer/serve/served_page.h"

#include "analyzer/fleet/filter.h"
#include "analyzer/input/load.h"
#include "analyzer/serve/folder.h"
#include "analyzer/sources/library.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool read_inputs(struct served_page *page, struct error *error)
{
    const struct page_inputs *inputs = &page->inputs;
    page->folder = !page->recorder.target && !inputs->dump ? folder_of_services(inputs) : NULL;
    struct name_list operands = {inputs->operands.items, inputs->operands.count};
    return page->folder ||
           (follower_open(&page->shown, operands, error) &&
            dataset_holders(inputs->dump, &page->shown.reading->view, &page->holders, error));
}

/* A mistake must be reported now, even if nothing is read until later. */
static bool check_flags(const struct arguments *arguments, struct error *error)
{
    struct source_library library;
    struct fleet_filter filter = {0};
    struct query query = {.arguments = arguments};
    bool are_valid = source_library_open(&library, arguments, error) &&
                     fleet_filter_read(&filter, arguments, NULL, &query.arena, error) &&
                     query_read_selection(&query, error);
    source_library_close(&library);
    query_release(&query);
    return are_valid;
}

static bool are_folders(const struct operands *named)
{
    for (size_t i = 0; i < named->count; i++) {
        struct stat status;
        if (stat(named->paths[i], &status) != 0 || !S_ISDIR(status.st_mode)) {
            return false;
        }
    }
    return true;
}

bool served_page_open(struct served_page *page, const struct arguments *arguments, pid_t pid,
                      struct error *error)
{
    struct page_inputs *inputs = &page->inputs;
    page->shown.arguments = arguments;
    if (!check_flags(arguments, error) ||
        (pid != 0 && !recorder_open(&page->recorder, pid, error)) ||
        !page_inputs_split(inputs, arguments, error)) {
        return false;
    }
    page->named.count = inputs->operands.count;
    if (!operands_split(&page->named, inputs->operands.items, &page->arena, error)) {
        return false;
    }
    page->seen = survey_files(page->named.paths, page->named.count);
    page->is_waiting =
        pid == 0 && !inputs->dump && page->seen.total_bytes == 0 && are_folders(&page->named);
    if (page->is_waiting) {
        error_set(&page->why_waiting, page->named.paths[0], "the folder has no files");
    }
    return page->is_waiting || read_inputs(page, error);
}

/* In its first second a recording is empty, and then has only its header. */
static bool has_data(const char *path)
{
    struct error ignored;
    struct model *model = load_model(&path, 1, 1U << EVENT_CPU, &ignored);
    bool has_time = model && model->extent.end_ns > model->extent.start_ns;
    model_destroy(model);
    return has_time;
}

static void follow_recorder(struct served_page *page)
{
    struct recorder *recorder = &page->recorder;
    const char *path = recorder->next_path;
    struct error ignored; /* it is tried again at the next call, unless the recording has ended */
    recorder_poll(recorder);
    if (*path && has_data(path) &&
        follower_open(&page->shown, (struct name_list){&path, 1}, &ignored)) {
        recorder_keep_next(recorder);
    } else if (*path && !recorder->child) {
        recorder_drop_next(recorder);
    }
}

/* A follower watches only what it has read. Until then, any change may bring what is wanted. */
static void follow_unread_inputs(struct served_page *page)
{
    struct survey now = survey_files(page->named.paths, page->named.count);
    if (now.listing == page->seen.listing && now.total_bytes == page->seen.total_bytes) {
        return;
    }
    page->seen = now;
    page->unread_changes++;
    if (page->is_waiting && read_inputs(page, &page->why_waiting)) {
        page->is_waiting = false;
        page->why_waiting = (struct error){0};
    }
}

void served_page_follow(struct served_page *page)
{
    follow_recorder(page);
    if (!page->shown.reading) {
        follow_unread_inputs(page);
    }
    follower_refresh(&page->shown);
    follower_refresh(&page->compared);
    if (!page->shown.reading && !page->folder && !page->is_waiting) {
        page->is_waiting = true;
        page->why_waiting = page->shown.failure;
    }
}

unsigned served_page_generation(const struct served_page *page)
{
    return page->shown.generation + page->compared.generation + page->unread_changes;
}

void served_page_close(struct served_page *page)
{
    recorder_close(&page->recorder);
    follower_close(&page->shown);
    follower_close(&page->compared);
    buffer_release(&page->holders);
    free(page->inputs.operands.items);
    arena_release(&page->arena);
}
