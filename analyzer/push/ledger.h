/* How far each recording of one folder has been pushed to one destination. It is an SQLite file,
 * which one pusher at a time holds. */
#ifndef ANALYZER_PUSH_LEDGER_H
#define ANALYZER_PUSH_LEDGER_H

#include "analyzer/fleet/database.h"
#include "base/arena.h"

/* A file as it was at one moment. */
struct file_state {
    const char *name; /* without its folder */
    int64_t size;
    int64_t modified_ns;
};

/* Everything before `first_batch` is done. If `request_count` is not 0, so are that many requests
 * of the interval that ends before `end_batch`. */
struct position {
    int64_t first_batch;
    int64_t end_batch;
    int64_t request_count;
    int64_t refused_count; /* in all of the recording */
};

/* Starts zeroed. */
struct ledger {
    struct database database;
    const char *folder;
    const char *path;
    struct arena arena;
};

/* Opens the ledger of `folder`, which lies there unless `state_folder` is given. */
void ledger_open(struct ledger *ledger, const char *folder, const char *state_folder,
                 const char *destination);

/* Forgets old recordings whose files are gone, and closes the ledger if it is open. */
void ledger_close(struct ledger *ledger);

/* False, with the cause, if any call has failed. */
bool ledger_check(const struct ledger *ledger, struct error *error);

/* Whether all of the file was pushed, and it has not changed since. If so, gives its position. */
bool ledger_find_drained(struct ledger *ledger, struct file_state file, struct position *position);

/* `recording` names the content of a file, whatever the file is called. */
struct position ledger_find(struct ledger *ledger, const char *recording);

/* Returns once the position is on the disk. `is_drained` says that the file holds nothing more. */
void ledger_save(struct ledger *ledger, const char *recording, struct file_state file,
                 struct position position, bool is_drained);

#endif
