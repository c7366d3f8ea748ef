#include "analyzer/cli/command.h"
#include "analyzer/cli/output.h"
#include "analyzer/push/outcome.h"
#include "analyzer/push/pass.h"
#include "analyzer/render/display.h"

#include <stdlib.h>

#define DEFAULT_INTERVAL_NS (15 * NS_PER_SECOND)
#define DEFAULT_TIMEOUT_NS (30 * NS_PER_SECOND)
#define DEFAULT_RETRY_NS (120 * NS_PER_SECOND)
#define MAX_TIME_NS (3600 * NS_PER_SECOND)

static const struct flag FLAGS[] = {
    {"url", "URL", "the server; or JVMPROF_PUSH_URL", 0},
    {"watch", NULL, "keep pushing what is recorded, until a signal", 0},
    {"tenant", "ID", "sent as X-Scope-OrgID; or JVMPROF_PUSH_TENANT", 0},
    {"user", "NAME", "for Basic authentication; or JVMPROF_PUSH_USER", 0},
    {"password-file", "FILE", "holds the password; or JVMPROF_PUSH_PASSWORD is it", 0},
    {"token-file", "FILE", "holds a bearer token; or JVMPROF_PUSH_TOKEN is it", 0},
    {"ca-file", "FILE", "trust these certificates", 0},
    {"interval", "LENGTH", "the time that one profile covers (default 15s)", 0},
    {"timeout", "LENGTH", "give up on one attempt after this (default 30s)", 0},
    {"retry-for", "LENGTH", "give up on one request after this (default 2m)", 0},
    {"state-dir", "FOLDER", "keep track here, and not beside the recordings", 0},
    {0},
};

static volatile sig_atomic_t is_stopping;

static void stop(int signal_number)
{
    (void)signal_number;
    is_stopping = 1;
}

static void report(const char *sentence)
{
    struct arena arena = {0};
    fprintf(stderr, "jvmprof: %s\n", display_escape(&arena, sentence));
    arena_release(&arena);
}

static const char *setting(const struct arguments *arguments, const char *flag,
                           const char *variable)
{
    const char *value = arguments_value(arguments, flag);
    value = value ? value : getenv(variable);
    return value && *value ? value : NULL;
}

static bool read_length(const struct arguments *arguments, const char *flag, int64_t min_ns,
                        int64_t *length_ns, struct error *error)
{
    double length = (double)*length_ns;
    if (!arguments_quantity(arguments, flag, UNIT_NANOSECONDS, &length, error)) {
        return false;
    }
    if (length < (double)min_ns || length > MAX_TIME_NS) {
        return error_usage(error, "--%s goes from %s to 1h", flag,
                           quantity_format((double)min_ns, UNIT_OFFSET).text);
    }
    *length_ns = (int64_t)length;
    return true;
}

static bool read_options(const struct arguments *arguments, struct client_options *options,
                         struct error *error)
{
    *options = (struct client_options){
        .url = setting(arguments, "url", "JVMPROF_PUSH_URL"),
        .tenant = setting(arguments, "tenant", "JVMPROF_PUSH_TENANT"),
        .user = setting(arguments, "user", "JVMPROF_PUSH_USER"),
        .password = {"JVMPROF_PUSH_PASSWORD", arguments_value(arguments, "password-file")},
        .token = {"JVMPROF_PUSH_TOKEN", arguments_value(arguments, "token-file")},
        .ca_file = arguments_value(arguments, "ca-file"),
        .timeout_ns = DEFAULT_TIMEOUT_NS,
        .retry_for_ns = DEFAULT_RETRY_NS,
        .is_stopping = &is_stopping,
    };
    if (arguments->operands.count == 0) {
        return error_usage(error, "name a recording, or a folder of them");
    }
    if (!options->url) {
        return error_usage(error, "name the Pyroscope server with --url or JVMPROF_PUSH_URL");
    }
    return read_length(arguments, "timeout", NS_PER_MILLISECOND, &options->timeout_ns, error) &&
           read_length(arguments, "retry-for", 0, &options->retry_for_ns, error);
}

/* Returns at a signal, or when the server refuses everything and the settings must change. */
static bool watch(const struct arguments *arguments, struct pusher *pusher, struct error *error)
{
    /* A second signal ends the process at once, which the ledger allows for. */
    struct sigaction action = {.sa_handler = stop, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    pusher->waits_for_writers = true;
    for (enum delivery previous = DELIVERY_ACCEPTED; !is_stopping;) {
        enum delivery outcome =
            pusher_run(pusher, arguments->operands.items, arguments->operands.count, error);
        if (outcome == DELIVERY_FAILED) {
            return false;
        }
        if (outcome != previous) {
            struct arena arena = {0};
            report(outcome == DELIVERY_ACCEPTED
                       ? "the server has caught up"
                       : arena_format(&arena, "%s: %s; trying on", error->path, error->cause));
            arena_release(&arena);
        }
        previous = outcome;
        if (!is_stopping) {
            client_sleep((double)pusher->interval_ns / NS_PER_SECOND);
        }
    }
    pusher->waits_for_writers = false;
    return true;
}

static int push(const struct arguments *arguments, struct pusher *pusher, struct result *result,
                struct error *error)
{
    bool is_watching = arguments_has(arguments, "watch");
    enum delivery outcome = DELIVERY_FAILED;
    if (!is_watching || watch(arguments, pusher, error)) {
        outcome = pusher_run(pusher, arguments->operands.items, arguments->operands.count, error);
    }
    if (outcome == DELIVERY_ACCEPTED) {
        *error = (struct error){0};
        if (pusher->counts.recordings == 0 && !is_watching) {
            error_set(error, arguments->operands.items[0], "the folder has no jvmprof recordings");
            return EXIT_FAILED;
        }
    }
    if (outcome == DELIVERY_FAILED && pusher->counts.requests == 0) {
        return EXIT_FAILED;
    }
    push_describe(&pusher->counts, outcome == DELIVERY_ACCEPTED, result);
    bool is_written = output_result(arguments, result, error);
    return is_written && outcome == DELIVERY_ACCEPTED && pusher->counts.refused == 0 ? EXIT_OK
                                                                                     : EXIT_FAILED;
}

static int run(const struct arguments *arguments, struct error *error)
{
    struct client_options options;
    struct pusher pusher = {.state_folder = arguments_value(arguments, "state-dir"),
                            .interval_ns = DEFAULT_INTERVAL_NS,
                            .report = report};
    if (!read_options(arguments, &options, error) ||
        !read_length(arguments, "interval", NS_PER_SECOND, &pusher.interval_ns, error)) {
        return EXIT_FAILED;
    }
    pusher.client = client_create(&options, error);
    if (!pusher.client) {
        return EXIT_FAILED;
    }
    struct result result = {0};
    pusher.destination = arena_format(&result.arena, "%s %s", client_url(pusher.client),
                                      options.tenant ? options.tenant : "");
    int exit_code = push(arguments, &pusher, &result, error);
    result_release(&result);
    pusher_release(&pusher);
    client_destroy(pusher.client);
    return exit_code;
}

const struct command push_command = {
    .name = "push",
    .summary = "Send recordings to Grafana Pyroscope",
    .usage = "INPUT... --url URL [FLAGS]",
    .description =
        "Sends what has not been sent to this URL and tenant yet, and notes how far it got\n"
        "in a hidden file beside the recordings. It deletes nothing. By default Pyroscope\n"
        "refuses what is over an hour old. The exit code is 1 if anything was refused or\n"
        "is still to be sent.\n",
    .examples = "  jvmprof push run.pb.gz --url http://localhost:4040\n"
                "  jvmprof push /var/lib/jvmprof --watch --url https://profiles.example.com \\\n"
                "      --user 12345 --password-file /etc/jvmprof/password\n",
    .flags = {FLAGS, OUTPUT_FLAGS},
    .run = run,
};
