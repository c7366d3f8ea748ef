/* The page's questions. One is a list of words like a command line, with the same selection flags:
 * "top", "--by=site", "--metric=alloc", "--window=10s..20s". Nothing in this folder does I/O, so
 * `serve` runs it natively and a report runs it as WebAssembly. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_QUESTION_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_QUESTION_H

#include "analyzer/engine/model/model.h"
#include "base/buffer.h"

struct source_finder;

struct question_input {
    const struct model *model;
    struct span bounds;            /* windows are cut to it, and refused outside it */
    struct source_finder *sources; /* NULL for only those that the model carries */
    const char *name;              /* as words of a shell command; NULL for what --input says */
};

/* Appends the answer, or why there is none, as answer.h describes. `words` is as words.h describes.
 * --baseline is a window of `baseline`, which may be `input`. */
void question_answer(struct question_input input, struct question_input baseline, char *words,
                     size_t size, struct buffer *out);

#endif
