#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/memory/report.h"

/* The samples that lead from a growing part to its line. */
#define MEMORY_EVENTS (1U << EVENT_NATIVE | 1U << EVENT_CPU)

static bool answer(struct query *query, struct error *error)
{
    struct view view;
    if (!query_open_all(query, MEMORY_EVENTS, &view, error)) {
        return false;
    }
    memory_report(&view, &query->result);
    return true;
}

const struct command memory_command = {
    .name = "memory",
    .summary = "Split the resident size into its parts, and say which grows",
    .usage = "INPUT... [FLAGS]",
    .description =
        "The parts are resident bytes, and no byte is in two of them. GROWTH is the slope\n"
        "of a line through all readings. Of several JVMs, it shows the one that grew most\n"
        "outside its heap.\n",
    .examples = "  jvmprof memory run.pb.gz\n"
                "  jvmprof memory recordings/@-1h.. --service checkout\n"
                "  jvmprof memory run.pb.gz --csv --table timeline\n",
    .flags = {FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
