/* The entry points of the WebAssembly module in a report, which web/src/data/engine.ts calls. */
#include "analyzer/engine/model/serialize.h"
#include "analyzer/engine/reports/questions/question.h"

#include <stdlib.h>

/* Returns whether the snapshot could be read. Both of these free their argument. */
bool engine_load(uint8_t *snapshot, size_t size);

/* Returns the answer's bytes, which last until the next question; NULL if memory ran out. */
const uint8_t *engine_ask(char *words, size_t size);
size_t engine_answer_size(void);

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
    struct question_input input = {model, model->extent, NULL};
    question_answer(input, input, words, size, &answer);
    free(words);
    return answer.failed ? NULL : answer.bytes.items;
}

size_t engine_answer_size(void)
{
    return answer.bytes.count;
}
