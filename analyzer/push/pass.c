#include "analyzer/push/pass.h"

#include "analyzer/engine/select/names.h"
#include "analyzer/input/walk.h"
#include "analyzer/push/transfer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct pass {
    struct pusher *pusher;
    enum delivery outcome;
    struct error *error;
};

static void skip(void *context, const struct error *reason)
{
    pusher_report(((struct pass *)context)->pusher, "skipped %s: %s", reason->path, reason->cause);
}

static void enter_folder_of(struct pusher *pusher, const char *path)
{
    struct arena arena = {0};
    int length = (int)(name_of_file(path) - path);
    const char *folder = length ? arena_format(&arena, "%.*s", length - (length > 1), path) : ".";
    if (!pusher->ledger.folder || strcmp(pusher->ledger.folder, folder) != 0) {
        ledger_close(&pusher->ledger);
        ledger_open(&pusher->ledger, folder, pusher->state_folder, pusher->destination);
    }
    arena_release(&arena);
}

static enum delivery push_file(struct pass *pass, struct walked_file found)
{
    struct pusher *pusher = pass->pusher;
    struct file_state file = {name_of_file(found.path), found.status->st_size,
                              walked_modified_ns(found)};
    enter_folder_of(pusher, found.path);
    struct position position;
    if (ledger_find_drained(&pusher->ledger, file, &position)) {
        pusher->counts.recordings++;
        pusher->counts.refused_before += (uint64_t)position.refused_count;
        return DELIVERY_ACCEPTED;
    }
    if (!ledger_check(&pusher->ledger, pass->error)) {
        return DELIVERY_FAILED;
    }
    enum delivery outcome = DELIVERY_ACCEPTED;
    struct recording_stream stream;
    if (recording_stream_open(&stream, found.path, pass->error)) {
        pusher->counts.recordings++;
        outcome = pusher_push_stream(pusher, &stream, file, pass->error);
    } else if (pass->error->is_out_of_memory || (found.is_named && !pusher_awaits(pusher, file))) {
        outcome = DELIVERY_FAILED;
    } else if (!pusher_awaits(pusher, file)) {
        skip(pass, pass->error);
    }
    recording_stream_close(&stream);
    return outcome;
}

static void visit(void *context, struct walked_file found)
{
    struct pass *pass = context;
    if (pass->outcome != DELIVERY_ACCEPTED) {
        return;
    }
    if (S_ISREG(found.status->st_mode)) {
        pass->outcome = push_file(pass, found);
    } else {
        error_set(pass->error, found.path, "only files and folders can be pushed");
        pass->outcome = DELIVERY_FAILED;
    }
}

enum delivery pusher_run(struct pusher *pusher, const char *const *paths, size_t path_count,
                         struct error *error)
{
    struct pass pass = {pusher, DELIVERY_ACCEPTED, error};
    pusher->counts.recordings = pusher->counts.refused_before = 0;
    for (size_t i = 0; i < path_count && pass.outcome == DELIVERY_ACCEPTED; i++) {
        struct error unlisted = {0};
        bool is_missing = access(paths[i], F_OK) != 0;
        if (is_missing && (errno != ENOENT || !pusher->waits_for_writers)) {
            error_from_errno(error, paths[i], "open it");
            pass.outcome = DELIVERY_FAILED;
        } else if (is_missing) {
            pusher_report(pusher, "waiting for %s, which does not exist yet", paths[i]);
        } else if (!walk_files(&paths[i], 1, (struct walk_visitor){&pass, visit, skip},
                               &unlisted)) {
            *error = unlisted;
            pass.outcome = DELIVERY_FAILED;
        }
    }
    ledger_close(&pusher->ledger);
    return pass.outcome;
}
