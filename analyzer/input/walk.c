#include "analyzer/input/walk.h"

#include "analyzer/engine/model/builder.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

int64_t walked_modified_ns(struct walked_file file)
{
    struct timespec time = file.status->st_mtim;
    return saturated_sum(saturated_product(time.tv_sec, NS_PER_SECOND), time.tv_nsec);
}

static int compare_entries(const FTSENT **left, const FTSENT **right)
{
    return strverscmp((*left)->fts_name, (*right)->fts_name);
}

static bool is_first_visit(struct interner *visited, const struct stat *status)
{
    const uint64_t identity[] = {status->st_dev, status->st_ino};
    size_t count = visited->keys.count;
    return interner_add(visited, identity, sizeof identity) >= count;
}

static bool walk_path(const char *path, struct walk_visitor visitor, struct interner *visited,
                      struct error *error)
{
    char *const roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
    if (!walk) {
        return error_from_errno(error, path, "open it");
    }
    bool is_listed = true;
    for (FTSENT *entry; is_listed && (entry = fts_read(walk));) {
        bool is_named = entry->fts_level == FTS_ROOTLEVEL;
        if (!is_named && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_F || (is_named && entry->fts_info == FTS_DEFAULT)) {
            if (is_first_visit(visited, entry->fts_statp)) {
                visitor.found(visitor.context,
                              (struct walked_file){entry->fts_path, entry->fts_statp, is_named});
            }
        } else if (entry->fts_errno || entry->fts_info == FTS_SLNONE) {
            errno = entry->fts_errno ? entry->fts_errno : ENOENT;
            error_from_errno(error, entry->fts_path, "open it");
            is_listed = !is_named;
            if (visitor.skipped) {
                visitor.skipped(visitor.context, error);
            }
        }
    }
    fts_close(walk);
    return is_listed;
}

bool walk_files(const char *const *paths, size_t path_count, struct walk_visitor visitor,
                struct error *error)
{
    struct interner visited = {0};
    bool is_listed = true;
    for (size_t i = 0; i < path_count && is_listed; i++) {
        is_listed = walk_path(paths[i], visitor, &visited, error);
    }
    interner_release(&visited);
    return is_listed;
}
