#include "analyzer/formats/gclog/reversal.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SIZE ((size_t)2000000000)

void reversal_keep(void *context, const char *text, size_t size)
{
    struct reversal *reversal = context;
    size_t start = reversal->text.count;

    reversal->is_too_large |= start + size > MAX_SIZE;
    if (size == 0 || reversal->is_too_large || reversal->failed) {
        return;
    }
    if (!ARRAY_RESERVE(&reversal->text, start + size) ||
        !ARRAY_APPEND(&reversal->starts, (uint32_t)start)) {
        reversal->failed = true;
        return;
    }
    memcpy(reversal->text.items + start, text, size);
    reversal->text.count += size;
}

void reversal_finish(struct reversal *reversal, line_sink *sink, void *context)
{
    size_t end = reversal->text.count;
    bool is_whole = !reversal->failed && !reversal->is_too_large;

    for (size_t i = reversal->starts.count; is_whole && i > 0; i--) {
        size_t start = reversal->starts.items[i - 1];
        sink(context, reversal->text.items + start, end - start);
        end = start;
    }
    free(reversal->text.items);
    free(reversal->starts.items);
}
