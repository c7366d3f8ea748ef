#include "analyzer/cli/command.h"
#include "analyzer/jvm/record.h"
#include "analyzer/render/display.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MAX_DURATION_NS (365.0 * 86400 * NS_PER_SECOND)

static const struct flag FLAGS[] = {
    {"pid", "PID", "attach to this running JVM", 'p'},
    {"output", "FILE",
     "where to record (default: a new file here); for\n"
     "a launched program, FOLDER/ gives rotated files",
     'o'},
    {"for", "TIME", "stop recording after this long, as in 60s or 5m", 0},
    {"agent", "OPTIONS", "options for the agent, as in cpu=1ms,wall=off", 'a'},
    {"quiet", NULL, "print no summary", 'q'},
    {0},
};

static bool check_agent_options(const char *options, struct error *error)
{
    static const char *const reserved[] = {"file=", "dir=", "log=", "owner="};
    for (const char *item = options; *item; item = strchrnul(item, ',')) {
        item += strspn(item, ", ");
        for (size_t i = 0; i < COUNT_OF(reserved); i++) {
            if (strncasecmp(item, reserved[i], strlen(reserved[i])) == 0) {
                return error_usage(error,
                                   "record sets the agent's %s itself; choose the output with -o",
                                   reserved[i]);
            }
        }
    }
    return true;
}

static bool read_options(const struct arguments *arguments, struct record_request *request,
                         struct error *error)
{
    double duration_ns = 0;
    if (!arguments_quantity(arguments, "for", UNIT_NANOSECONDS, &duration_ns, error)) {
        return false;
    }
    if (arguments_has(arguments, "for") && (duration_ns < 1 || duration_ns > MAX_DURATION_NS)) {
        return error_usage(error, "--for needs a time above 0 and up to 365d, as in 60s");
    }
    size_t count = 0;
    const char *const *lists = arguments_values(arguments, "agent", &count);
    for (size_t i = 0; i < count; i++) {
        if (!check_agent_options(lists[i], error) ||
            !record_add_option(request, NULL, lists[i], error)) {
            return false;
        }
    }
    request->duration_ns = (int64_t)duration_ns;
    char duration[sizeof "9223372036854775807ns"];
    snprintf(duration, sizeof duration, "%" PRId64 "ns", request->duration_ns);
    return request->duration_ns == 0 || record_add_option(request, "duration", duration, error);
}

/* The name that the agent would choose, with our own process id. */
static void default_name(char out[NAME_MAX])
{
    time_t now = time(NULL);
    struct tm parts;
    size_t length = (size_t)snprintf(out, NAME_MAX, "jvmprof-%d-", getpid());
    strftime(out + length, NAME_MAX - length, "%Y%m%dT%H%M%SZ.pb.gz", gmtime_r(&now, &parts));
}

static bool read_output(const char *path, struct record_request *request, struct error *error)
{
    char current[PATH_MAX] = "";
    struct stat status;
    if (!*path) {
        return error_usage(error, "-o needs a file name");
    }
    if (*path != '/' && !getcwd(current, sizeof current)) {
        return error_from_errno(error, NULL, "find the current folder");
    }
    request->is_folder =
        path[strlen(path) - 1] == '/' || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
    return snprintf(request->output, PATH_MAX, "%s%s%s", current, *current ? "/" : "", path) <
               PATH_MAX ||
           error_set(error, path, "the path is too long");
}

static bool read_subject(const struct arguments *arguments, size_t *pid, struct error *error)
{
    size_t word_count = 0;
    while (arguments->after_dashes && arguments->after_dashes[word_count]) {
        word_count++;
    }
    if (arguments->operands.count > word_count) {
        return error_usage(error, "unexpected '%s': give --pid PID, or a command after --",
                           arguments->operands.items[0]);
    }
    if (arguments_has(arguments, "pid") == (word_count > 0)) {
        return error_usage(error, "give either --pid PID or a command after --");
    }
    return arguments_count(arguments, "pid", pid, error) &&
           (word_count > 0 || (*pid > 0 && *pid <= INT_MAX) ||
            error_usage(error, "--pid needs a process id; 'jvmprof ps' lists the JVMs"));
}

static int present(const struct arguments *arguments, const char *path,
                   struct record_request *request)
{
    struct arena arena = {0};
    fprintf(stderr, "Wrote %s\n", display_escape(&arena, path));
    arena_release(&arena);
    return arguments_has(arguments, "quiet")
               ? EXIT_OK
               : command_main(2, (char *[]){"summary", request->output, NULL});
}

static int run(const struct arguments *arguments, struct error *error)
{
    struct record_request request = {0};
    char name[NAME_MAX];
    default_name(name);
    const char *path =
        arguments_has(arguments, "output") ? arguments_value(arguments, "output") : name;
    size_t pid = 0;
    if (!read_subject(arguments, &pid, error) || !read_options(arguments, &request, error) ||
        !read_output(path, &request, error)) {
        return EXIT_FAILED;
    }
    if (pid != 0) {
        bool recorded = request.is_folder
                            ? error_usage(error, "with --pid, -o needs a file, not a folder")
                            : record_attached(&request, (pid_t)pid, error);
        return recorded ? present(arguments, path, &request) : EXIT_FAILED;
    }
    int exit_code = EXIT_OK;
    if (!record_launched(&request, arguments->after_dashes, &exit_code, error)) {
        return exit_code != EXIT_OK ? exit_code : EXIT_FAILED;
    }
    present(arguments, path, &request);
    return exit_code;
}

const struct command record_command = {
    .name = "record",
    .summary = "Record a running JVM, or launch a program and record it",
    .usage = "[--for TIME] [-o FILE] (--pid PID | -- java ...)",
    .description =
        "With --pid it attaches, records until the time is up or Ctrl-C, and leaves the\n"
        "JVM running. As root it reaches the JVMs of other users and in containers.\n"
        "After a late attach, code that was already compiled has less exact lines and\n"
        "inlined frames, and objects that were already there are missing from the live\n"
        "heap.\n"
        "\n"
        "A launched program gets this command's signals, and its exit code becomes this\n"
        "command's. Either way, the recording's summary is printed at the end.\n",
    .examples = "  jvmprof record --for 60s -o app.pb.gz --pid 4242\n"
                "  jvmprof record -o app.pb.gz -- java -jar app.jar\n"
                "  jvmprof record --agent cpu=1ms,wall=off -o tests/ -- mvn test\n",
    .flags = {FLAGS},
    .run = run,
};
