#include "analyzer/jvm/record.h"

#include "analyzer/jvm/agent_library.h"
#include "base/array.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPTIONS_VARIABLE "JAVA_TOOL_OPTIONS"

enum {
    SIGNAL_EXIT_BASE = 128
};

static const int PASSED_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

/* A script or build tool takes no JVM flags, but every JVM under it reads this variable. */
static bool export_flag(const char *flag)
{
    const char *earlier = getenv(OPTIONS_VARIABLE);
    const char *quote = !strpbrk(flag, " \t\n'\"") ? "" : strchr(flag, '"') ? "'" : "\"";
    char *value = NULL;
    if (asprintf(&value, "%s%s%s%s%s", quote, flag, quote, earlier ? " " : "",
                 earlier ? earlier : "") < 0) {
        return false;
    }
    bool exported = setenv(OPTIONS_VARIABLE, value, 1) == 0;
    free(value);
    return exported;
}

static bool spawn(char **words, char *flag, const sigset_t *mask, pid_t *child, struct error *error)
{
    ARRAY(char *) command = {0};
    bool is_java = strcmp(basename(words[0]), "java") == 0;
    bool ready = ARRAY_APPEND(&command, words[0]) &&
                 (is_java ? ARRAY_APPEND(&command, flag) : export_flag(flag));
    for (size_t i = 1; ready && words[i - 1]; i++) {
        ready = ARRAY_APPEND(&command, words[i]);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int failure =
        ready ? posix_spawnp(child, words[0], NULL, &attributes, command.items, environ) : ENOMEM;
    posix_spawnattr_destroy(&attributes);
    free(command.items);
    errno = failure;
    return failure == 0 || error_from_errno(error, words[0], "run it");
}

/* The terminal sends Ctrl-C and Ctrl-\ to the child as well, so those are not sent again. */
static int wait_passing_signals(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);
        if (number > 0 && number != SIGCHLD && (info.si_code != SI_KERNEL || number == SIGHUP)) {
            kill(child, number);
        }
    }
    return WIFSIGNALED(status) ? SIGNAL_EXIT_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool run_program(char **words, char *flag, int *exit_code, struct error *error)
{
    sigset_t signals;
    sigset_t original;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(PASSED_SIGNALS); i++) {
        sigaddset(&signals, PASSED_SIGNALS[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &original);
    pid_t child = 0;
    bool started = spawn(words, flag, &original, &child, error);
    if (started) {
        *exit_code = wait_passing_signals(child, &signals);
    }
    /* What is still pending was meant for the program. */
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0) {
    }
    sigprocmask(SIG_SETMASK, &original, NULL);
    return started;
}

static bool was_written(const char *path, const struct stat *before)
{
    struct stat after;
    return stat(path, &after) == 0 && after.st_size > 0 &&
           (after.st_size != before->st_size || after.st_mtim.tv_sec != before->st_mtim.tv_sec ||
            after.st_mtim.tv_nsec != before->st_mtim.tv_nsec);
}

/* The flag in the command or its environment that has a JVM write a CDS archive, or NULL. */
static const char *find_archive_flag(char **words)
{
    static const char *const FLAGS[] = {"-XX:ArchiveClassesAtExit", "-XX:+AutoCreateSharedArchive",
                                        "-XX:+RecordDynamicDumpInfo"};
    static const char *const VARIABLES[] = {OPTIONS_VARIABLE, "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};
    for (size_t flag = 0; flag < COUNT_OF(FLAGS); flag++) {
        for (char **word = words; *word; word++) {
            if (strstr(*word, FLAGS[flag])) {
                return FLAGS[flag];
            }
        }
        for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) {
            const char *value = getenv(VARIABLES[i]);
            if (value && strstr(value, FLAGS[flag])) {
                return FLAGS[flag];
            }
        }
    }
    return NULL;
}

/* Sets the error, and returns false. */
static bool explain_no_recording(char **words, struct error *error)
{
    const char *flag = find_archive_flag(words);
    if (flag) {
        return error_set(error, NULL,
                         "nothing was recorded: a JVM that writes a CDS archive does not start "
                         "with a native agent. Leave out %s, or start the JVM first and use --pid",
                         flag);
    }
    return error_set(error, NULL, "nothing was recorded: '%s' started no JVM that ran the agent",
                     words[0]);
}

bool record_launched(struct record_request *request, char **words, int *exit_code,
                     struct error *error)
{
    char library[PATH_MAX];
    char flag[sizeof "-agentpath:=" + PATH_MAX + RECORD_OPTIONS_SIZE];
    if (!agent_library_find(library, error) ||
        !record_add_path(request, request->is_folder ? "dir" : "file", request->output, error)) {
        return false;
    }
    snprintf(flag, sizeof flag, "-agentpath:%s=%s", library, request->options);
    int file = request->is_folder ? -1 : record_open_output(request, error);
    if (file < 0 && !request->is_folder) {
        return false;
    }
    struct stat before = {0};
    stat(request->output, &before);
    bool recorded = run_program(words, flag, exit_code, error) &&
                    (was_written(request->output, &before) || explain_no_recording(words, error));
    if (file >= 0) {
        record_close_output(request, file);
    }
    return recorded;
}
