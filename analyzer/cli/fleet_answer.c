#include "analyzer/cli/fleet_answer.h"

#include "analyzer/cli/command.h"
#include "analyzer/cli/output.h"
#include "analyzer/open/operands.h"

static bool read_query(const struct arguments *arguments, struct fleet_query *query,
                       struct arena *arena, struct error *error)
{
    struct operands split = {.count = arguments->operands.count};
    if (!operands_split(&split, arguments->operands.items, arena, error)) {
        return false;
    }
    if (split.window) {
        return error_usage(error, "select the time with --since, --until or --span, and not '@%s'",
                           split.window);
    }
    *query = (struct fleet_query){.paths = split.paths, .path_count = split.count};
    return fleet_filter_read(&query->filter, arguments, split.selector, arena, error);
}

int fleet_ask(const struct arguments *arguments, fleet_answer *answer, struct error *error)
{
    struct result result = {0};
    struct fleet_query query;
    bool is_answered = read_query(arguments, &query, &result.arena, error) &&
                       answer(arguments, &query, &result, error) &&
                       output_result(arguments, &result, error);
    result_release(&result);
    return is_answered ? EXIT_OK : EXIT_FAILED;
}
