/* Inputs that are kept up to date as their files change. */
#ifndef ANALYZER_SERVE_FOLLOWER_H
#define ANALYZER_SERVE_FOLLOWER_H

#include "analyzer/open/operands.h"
#include "analyzer/serve/dataset.h"

struct reading {
    struct query query;
    struct view view;
    struct name_list operands; /* copies, in the query's arena */
    struct operands named;     /* their paths */
    struct buffer filter;      /* the words of follower_select, or empty */
    struct arguments filter_arguments;
    int64_t seen_change_ns; /* these two are as survey.h describes */
    uint64_t seen_listing;
};

/* Starts zeroed but for `arguments`. */
struct follower {
    const struct arguments *arguments;
    struct reading *reading; /* NULL until the first success */
    struct kept_input kept;  /* of `reading`, or empty */
    int64_t next_look_ns;
    unsigned generation;  /* counts the readings that the page did not ask for */
    struct error failure; /* why `reading` is out of date; otherwise its cause is empty */
};

/* Reads the operands, unless they are the ones that it has. On failure it keeps what it had. */
bool follower_open(struct follower *follower, struct name_list operands, struct error *error);

/* The same for the recordings of a folder that the words select, as folder.h describes them. */
bool follower_select(struct follower *follower, const char *folder, const struct buffer *filter,
                     struct error *error);

/* Reads its inputs again if one has changed, or a folder has gained or lost a file, but never for
 * more than a fifth of the time. Of recordings it reads only what was added, where it can. If that
 * fails it sets `failure`, and keeps what it had, unless memory ran out while it added to that. A
 * pipe is read only once. */
void follower_refresh(struct follower *follower);

void follower_close(struct follower *follower);

#endif
