#include "analyzer/cli/answer.h"

#include "analyzer/engine/reports/source/quote.h"

int query_run(const struct arguments *arguments,
              bool (*answer)(struct query *query, struct error *error), struct error *error)
{
    struct query query = {.arguments = arguments,
                          .takes_sample_types = arguments->operands.count > 0};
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

bool query_quote_sources(struct query *query, struct error *error)
{
    struct source_library library;
    bool is_open = source_library_open(&library, query->arguments, error);
    if (is_open) {
        source_quote_leaders(&query->result, &library.finder);
    }
    source_library_close(&library);
    return is_open;
}
