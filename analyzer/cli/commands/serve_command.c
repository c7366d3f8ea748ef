#include "analyzer/cli/answer.h"
#include "analyzer/fleet/filter.h"
#include "analyzer/serve/routes.h"
#include "analyzer/serve/served_page.h"

static const struct flag FLAGS[] = {
    {"port", "PORT", "listen on this port; by default on any free one", 0},
    {"pid", "PID", "give the page a button that records this JVM", 'p'},
    {0},
};

static bool read_flags(const struct arguments *arguments, size_t *port, size_t *pid,
                       struct error *error)
{
    if (!arguments_count(arguments, "port", port, error) ||
        !arguments_count(arguments, "pid", pid, error)) {
        return false;
    }
    if (*port > UINT16_MAX) {
        return error_usage(error, "--port takes a number up to %d", UINT16_MAX);
    }
    if (arguments_has(arguments, "pid")) {
        return (*pid > 0 && *pid <= INT_MAX) ||
               error_usage(error, "--pid needs a process id; 'jvmprof ps' lists the JVMs");
    }
    return arguments->operands.count > 0 ||
           error_usage(error, "name a recording or a folder, or give --pid");
}

static int run(const struct arguments *arguments, struct error *error)
{
    size_t port = 0;
    size_t pid = 0;
    struct served_page page = {0};
    bool is_served = read_flags(arguments, &port, &pid, error) &&
                     served_page_open(&page, arguments, (pid_t)pid, error);
    if (is_served) {
        struct server_options options = {(uint16_t)port, pid != 0, PAGE_ROUTES, &page};
        is_served = server_run(&options, stdout, error);
    }
    served_page_close(&page);
    return is_served ? EXIT_OK : EXIT_FAILED;
}

const struct command serve_command = {
    .name = "serve",
    .summary = "Serve the interactive page, and follow growing inputs",
    .usage = "[INPUT...] [--pid PID] [FLAGS]",
    .description =
        "Prints the page's address, and serves on 127.0.0.1 until Ctrl-C. It is the page\n"
        "of 'jvmprof report', for inputs of any size. A folder may still be empty. With\n"
        "--pid, a recording that the page makes replaces what it shows, and is kept only\n"
        "if it is downloaded.\n",
    .examples = "  jvmprof serve run.pb.gz\n"
                "  jvmprof serve /var/lib/jvmprof --port 8600\n"
                "  jvmprof serve --pid 4242\n",
    .flags = {FLAGS, SOURCE_FLAGS, SELECTION_FLAGS, FLEET_FLAGS},
    .run = run,
};
