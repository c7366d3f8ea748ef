/* What `serve` holds, and how it keeps that up to date. */
#ifndef ANALYZER_SERVE_SERVED_PAGE_H
#define ANALYZER_SERVE_SERVED_PAGE_H

#include "analyzer/serve/follower.h"
#include "analyzer/serve/recorder.h"
#include "analyzer/serve/survey.h"

/* Starts zeroed. */
struct served_page {
    struct page_inputs inputs;
    struct operands named; /* the inputs' paths, in `arena` */
    const char *folder;    /* of many services; only what the page selects is read. Or NULL */
    struct follower shown;
    struct follower compared; /* a second selection of the folder */
    struct buffer holders;
    struct recorder recorder;
    struct survey seen;      /* of the inputs, for as long as nothing has been read from them */
    unsigned unread_changes; /* how often that has changed */
    bool is_waiting;         /* the inputs are folders that have had no recording yet */
    struct error why_waiting;
    struct arena arena;
};

/* Reads the inputs. `pid` is the JVM that the page may record, or 0. Close the page either way. */
bool served_page_open(struct served_page *page, const struct arguments *arguments, pid_t pid,
                      struct error *error);

/* Reads what has changed, and turns to a new recording of the recorder once it has data. */
void served_page_follow(struct served_page *page);

/* A number that changes whenever following may have changed an answer. */
unsigned served_page_generation(const struct served_page *page);

void served_page_close(struct served_page *page);

#endif
