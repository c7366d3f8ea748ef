#include "analyzer/cli/answer.h"
#include "analyzer/cli/fleet_answer.h"
#include "analyzer/fleet/history_flags.h"

static int run(const struct arguments *arguments, struct error *error)
{
    return fleet_ask(arguments, history_answer, error);
}

const struct command history_command = {
    .name = "history",
    .summary = "Chart the heaviest methods over days, and mark new versions",
    .usage = "FOLDER... [FLAGS]",
    .description =
        "Without --since it shows the last 30 days that the folder holds. Rates are per\n"
        "replica, and no finer in time than the files. Each file is read once, and its\n"
        "summary kept in ~/.cache/jvmprof, which can be deleted at any time.\n",
    .examples = "  jvmprof history /var/lib/jvmprof --service shop\n"
                "  jvmprof history /var/lib/jvmprof --since 7d --metric alloc --share\n"
                "  jvmprof history /var/lib/jvmprof --total --method OrderHandler.handle --csv\n",
    .flags = {HISTORY_FLAGS, FILTER_FLAGS, OUTPUT_FLAGS},
    .run = run,
};
