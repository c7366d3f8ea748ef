#include "analyzer/cli/command.h"
#include "analyzer/cli/fleet_answer.h"
#include "analyzer/cli/output.h"

static const struct flag FLAGS[] = {
    {"files", NULL, "list each file, and not each version", 0},
    {0},
};

static bool answer(const struct arguments *arguments, const struct fleet_query *query,
                   struct result *result, struct error *error)
{
    return (arguments_has(arguments, "files") ? fleet_list_files : fleet_list)(query, result,
                                                                               error);
}

static int run(const struct arguments *arguments, struct error *error)
{
    return fleet_ask(arguments, answer, error);
}

const struct command ls_command = {
    .name = "ls",
    .summary = "List the services, versions and labels in a folder of recordings",
    .usage = "FOLDER... [FLAGS]",
    .examples = "  jvmprof ls /var/lib/jvmprof\n"
                "  jvmprof ls /var/lib/jvmprof --service shop --since 2h --files\n",
    .flags = {FLAGS, FILTER_FLAGS, OUTPUT_FLAGS},
    .run = run,
};
