/* The entry points of the WebAssembly module in a report, which web/src/data/engine.ts calls. */
#include "analyzer/engine/model/serialize.h"
#include "analyzer/engine/reports/questions/question.h"

#include <stdlib.h>
#include <time.h>

/* Returns whether the snapshot could be read. Both of these free their argument. */
bool engine_load(uint8_t *snapshot, size_t size);

/* Returns the answer's bytes, which last until the next question; NULL if memory ran out. */
const uint8_t *engine_ask(char *words, size_t size);
size_t engine_answer_size(void);

/* From a local time, counted as if it were UTC, to seconds since the epoch. */
#ifdef __wasm__
__attribute__((import_module("page"), import_name("from_local_time")))
#endif
double
page_from_local_time(double seconds);

/* The C library here knows no time zone but UTC, while the browser knows the user's. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): its name is reserved */
time_t mktime(struct tm *parts)
{
    return (time_t)page_from_local_time((double)timegm(parts));
}

static struct model *model;
static struct buffer answer;

bool engine_load(uint8_t *snapshot, size_t size)
{
    model = model_deserialize(snapshot, size);
    free(snapshot);
    return model != NULL;
}

const uint8_t *engine_ask(char *words, size_t size)
{
    buffer_release(&answer);
    struct question_input input = {.model = model, .bounds = model->extent};
    question_answer(input, input, words, size, &answer);
    free(words);
    return answer.failed ? NULL : answer.bytes.items;
}

size_t engine_answer_size(void)
{
    return answer.bytes.count;
}
