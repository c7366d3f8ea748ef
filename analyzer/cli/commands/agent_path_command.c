#include "analyzer/cli/command.h"
#include "analyzer/jvm/agent_library.h"

static int run(const struct arguments *arguments, struct error *error)
{
    char path[PATH_MAX];
    bool found = arguments->operands.count > 0 ? error_usage(error, "agent-path takes no operand")
                                               : agent_library_find(path, error);
    if (!found) {
        return EXIT_FAILED;
    }
    puts(path);
    return EXIT_OK;
}

const struct command agent_path_command = {
    .name = "agent-path",
    .summary = "Print the path of the agent, libjvmprof.so",
    .usage = "",
    .examples = "  java -agentpath:$(jvmprof agent-path)=file=app.pb.gz -jar app.jar\n",
    .run = run,
};
