/* The answers of a page that browses a folder of recordings from named services. The page selects
 * among them with words like "filter", "--service=shop", "--span=1h". */
#ifndef ANALYZER_SERVE_FOLDER_H
#define ANALYZER_SERVE_FOLDER_H

#include "analyzer/serve/dataset.h"

/* The one operand, if it is such a folder; otherwise NULL. */
const char *folder_of_services(const struct page_inputs *inputs);

/* Appends the answer "services": what `jvmprof ls` shows, and the command line's flags, with which
 * the page opens. Without a folder it is empty. */
void folder_describe(const char *folder, const struct arguments *arguments, struct buffer *out);

/* Appends what `jvmprof history` shows for these words. */
void folder_history(const char *folder, struct buffer *words, struct buffer *out);

#endif
