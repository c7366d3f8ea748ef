/* Takes a log's lines out of the JSON Lines or the CSV in which a log service has shipped them. */
#ifndef ANALYZER_FORMATS_GCLOG_UNWRAP_H
#define ANALYZER_FORMATS_GCLOG_UNWRAP_H

#include <csv.h>
#include <stdbool.h>

#include "analyzer/input/source.h"

/* Takes one or more whole lines. The last may lack its line break. */
typedef void line_sink(void *context, const char *text, size_t size);

struct unwrapper {
    line_sink *sink;
    void *context;
    bool failed;       /* memory ran out */
    bool is_by_record; /* the caller sets this to get one line, or one wrapped message, at a time */

    /* For a CSV file. */
    bool is_csv;
    struct csv_parser csv;
    size_t message_column;
    size_t column;
};

/* `head` is the start of the text, which tells a CSV file and its column of messages. */
void unwrapper_start(struct unwrapper *unwrapper, struct bytes head, line_sink *sink,
                     void *context);

/* Each piece but the last must end with a whole line. Lines that are not wrapped pass as they are.
 */
void unwrapper_feed(struct unwrapper *unwrapper, const char *text, size_t size);

/* Passes on the last record, and frees what the unwrapper holds. */
void unwrapper_finish(struct unwrapper *unwrapper);

#endif
