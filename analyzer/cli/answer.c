#include "analyzer/cli/answer.h"

int query_run(const struct arguments *arguments,
              bool (*answer)(struct query *query, struct error *error), struct error *error)
{
    struct query query = {.arguments = arguments};
    bool is_answered = query_read_selection(&query, error) && answer(&query, error);
    if (is_answered) {
        *error = (struct error){0};
        query.result.arena.failed |= query.arena.failed;
        if (query.has_own_output) {
            output_notes(&query.result);
        } else {
            is_answered = output_result(arguments, &query.result, error);
        }
    }
    query_release(&query);
    return is_answered ? query.exit_code : EXIT_FAILED;
}
