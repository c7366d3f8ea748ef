#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/phases.h"
#include "analyzer/engine/select/names.h"

#include <string.h>

enum {
    DEFAULT_CHANGES = 8
};

static const struct flag FLAGS[] = {
    {"limit", "N", "keep the N strongest changes; 0 keeps all", 'n'},
    {0},
};

/* The selection as it was typed, but for the metric, which each change names. */
static const char *repeat_selection(struct query *query)
{
    struct arena *arena = &query->arena;
    const char *text = "";
    for (const struct flag *flag = SELECTION_FLAGS; flag->name; flag++) {
        size_t count;
        const char *const *values = arguments_values(query->arguments, flag->name, &count);
        for (size_t i = 0; i < count && strcmp(flag->name, "metric") != 0; i++) {
            text = arena_format(arena, "%s --%s%s%s", text, flag->name, values[i] ? " " : "",
                                values[i] ? name_shell_quote(arena, values[i]) : "");
        }
    }
    return text;
}

static bool answer(struct query *query, struct error *error)
{
    size_t limit = DEFAULT_CHANGES;
    unsigned wanted =
        query->selection.has_metric ? METRIC_EVENTS : 1U << EVENT_CPU | 1U << EVENT_ALLOC;
    struct view view;
    if (!arguments_count(query->arguments, "limit", &limit, error) ||
        !query_open_all(query, wanted, &view, error)) {
        return false;
    }
    phases_report(&view, limit, repeat_selection(query), &query->result);
    return true;
}

const struct command phases_command = {
    .name = "phases",
    .summary = "Find the moments when CPU or allocation changed",
    .usage = "INPUT... [FLAGS]",
    .description = "Each change comes with the diff command that explains it. SCORE is its size\n"
                   "against the noise, which stays under 1. --metric looks at only that metric.\n",
    .examples = "  jvmprof phases run.pb.gz\n"
                "  jvmprof phases run.pb.gz@10s.. --metric lock --limit 1\n",
    .flags = {FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
