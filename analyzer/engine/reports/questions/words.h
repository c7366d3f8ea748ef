/* The page sends a command line as words that each end in a zero byte. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_WORDS_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_WORDS_H

#include "base/arguments.h"

/* As arguments_parse. The first word is not a flag, and `words` must outlive `arguments`. */
bool words_parse(struct arguments *arguments, const struct flag *const *lists, size_t list_count,
                 char *words, size_t size, struct error *error);

#endif
