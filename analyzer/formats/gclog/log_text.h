/* Brings a GC log's lines to the parser, however the file was saved or shipped. */
#ifndef ANALYZER_FORMATS_GCLOG_LOG_TEXT_H
#define ANALYZER_FORMATS_GCLOG_LOG_TEXT_H

#include "analyzer/formats/gclog/gclog.h"
#include "analyzer/input/source.h"

/* Whether the start of a file has a line that only a GC log has. */
bool log_text_recognizes(struct bytes head);

/* Feeds the whole source to the parser. */
bool log_text_feed(struct gclog_parser *parser, struct source *source, struct error *error);

#endif
