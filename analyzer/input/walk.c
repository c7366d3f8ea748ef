#include "analyzer/input/walk.h"

#include "analyzer/engine/model/builder.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t walked_modified_ns(struct walked_file file)
{
    struct timespec time = file.status->st_mtim;
    return saturated_sum(saturated_product(time.tv_sec, NS_PER_SECOND), time.tv_nsec);
}

/* glibc's fts is not used, as it crashes if memory runs out. */
struct walk {
    struct walk_visitor visitor;
    struct interner visited; /* files and folders, by device and inode; this also ends link loops */
    struct error *error;
};

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Only a path that was named must open. Returns whether the walk goes on. */
static bool skip_unopened(struct walk *walk, const char *path, bool is_named)
{
    error_from_errno(walk->error, path, "open it");
    if (is_named || walk->error->is_out_of_memory) {
        return false;
    }
    if (walk->visitor.skipped) {
        walk->visitor.skipped(walk->visitor.context, walk->error);
    }
    return true;
}

static bool walk_path(struct walk *walk, const char *path, bool is_named);

// NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it
static bool walk_folder(struct walk *walk, const char *folder, bool is_named)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, versionsort);
    if (count < 0) {
        return skip_unopened(walk, folder, is_named);
    }
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    bool goes_on = true;
    for (int i = 0; i < count; i++) {
        char *path;
        if (asprintf(&path, "%s%s%s", folder, separator, entries[i]->d_name) < 0) {
            goes_on = error_out_of_memory(walk->error);
        } else {
            goes_on = goes_on && walk_path(walk, path, false);
            free(path);
        }
        free(entries[i]);
    }
    free(entries);
    return goes_on;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool walk_path(struct walk *walk, const char *path, bool is_named)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return skip_unopened(walk, path, is_named);
    }
    if (!is_named && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
        return true;
    }
    const uint64_t identity[] = {status.st_dev, status.st_ino};
    size_t visited_count = walk->visited.keys.count;
    uint32_t id = interner_add(&walk->visited, identity, sizeof identity);
    if (id == NO_ID) {
        return error_out_of_memory(walk->error);
    }
    if (id < visited_count) {
        return true;
    }
    if (S_ISDIR(status.st_mode)) {
        return walk_folder(walk, path, is_named);
    }
    walk->visitor.found(walk->visitor.context, (struct walked_file){path, &status, is_named});
    return true;
}

bool walk_files(const char *const *paths, size_t path_count, struct walk_visitor visitor,
                struct error *error)
{
    struct walk walk = {.visitor = visitor, .error = error};
    bool is_listed = true;
    for (size_t i = 0; i < path_count && is_listed; i++) {
        is_listed = walk_path(&walk, paths[i], true);
    }
    interner_release(&walk.visited);
    return is_listed;
}
