/* From paths to a model. */
#ifndef ANALYZER_INPUT_LOAD_H
#define ANALYZER_INPUT_LOAD_H

#include "analyzer/input/kept_input.h"
#include "analyzer/input/thinning/thinning.h"

/* Files that are known to hold nothing that is wanted, sorted by path. Only their times count. */
struct unread_files {
    const struct unread_file {
        const char *path;
        struct span span;
    } * items;
    size_t count;
};

int compare_unread_files(const void *left, const void *right);

/* What to read. Zeroed but for `wanted_events`, it is all of those events, one by one. */
struct load_plan {
    unsigned wanted_events;  /* a bit for each event_kind to keep */
    const char *wanted_type; /* in their place: the files' sample type of this name */
    struct wanted_time time;
    struct unread_files unread;
    struct thinning_plan thinning;

    /* NULL, or what the last load left, for a plan with nothing else but the same `wanted_events`.
     * The load may then add to that load's model and return it again. If such a load fails, the
     * model stays the caller's, and is finished unless memory ran out (`failed`). */
    struct kept_input *kept;
};

/* Reads files, and the files in folders and their sub-folders, into one finished model, and shows
 * progress. A file that was named must be readable; one that was found in a folder is skipped with
 * a warning. A file is read once however often it is named. Returns NULL on failure; the
 * caller ends the model with model_destroy. */
struct model *load_planned(const char *const *paths, size_t path_count,
                           const struct load_plan *plan, struct error *error);

/* The same, with a plan of only these events. */
struct model *load_model(const char *const *paths, size_t path_count, unsigned wanted_events,
                         struct error *error);

#endif
