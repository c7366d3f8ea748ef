#include "analyzer/serve/recorder.h"

#include "analyzer/jvm/process.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#define MESSAGE_PREFIX "jvmprof: "
#define MAX_RECORDING_NS (86400.0 * NS_PER_SECOND)

bool recorder_open(struct recorder *recorder, pid_t target, struct error *error)
{
    if (kill(target, 0) != 0 && errno == ESRCH) {
        return error_set(error, NULL, "there is no process %d; 'jvmprof ps' lists the JVMs",
                         target);
    }
    const char *parent = getenv("TMPDIR");
    snprintf(recorder->folder, sizeof recorder->folder, "%s/jvmprof-XXXXXX",
             parent && *parent ? parent : "/tmp");
    if (!mkdtemp(recorder->folder)) {
        return error_from_errno(error, recorder->folder, "create it");
    }
    snprintf(recorder->log_path, sizeof recorder->log_path, "%s/log", recorder->folder);
    recorder->target = target;
    return true;
}

void recorder_close(struct recorder *recorder)
{
    if (recorder->child) {
        recorder_stop(recorder);
        waitpid(recorder->child, NULL, 0);
    }
    if (recorder->target) {
        unlink(recorder->path);
        unlink(recorder->next_path);
        unlink(recorder->log_path);
        rmdir(recorder->folder);
    }
}

/* From the .tar.gz, the process's executable is the dynamic linker, and argv[0] is the launcher. */
static const char *own_command(void)
{
    return getauxval(AT_BASE) != 0 ? "/proc/self/exe" : program_invocation_name;
}

static int spawn_record(struct recorder *recorder, const char *duration)
{
    char pid[sizeof "-2147483648"];
    snprintf(pid, sizeof pid, "%d", recorder->target);
    char *const words[] = {"jvmprof",        "record", "--quiet",           "--pid", pid, "--for",
                           (char *)duration, "-o",     recorder->next_path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, recorder->log_path,
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    int status = posix_spawn(&recorder->child, own_command(), &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

bool recorder_start(struct recorder *recorder, const char *duration, struct error *error)
{
    double duration_ns = 0;
    if (!quantity_parse(duration, UNIT_NANOSECONDS, &duration_ns) || duration_ns < 1 ||
        duration_ns > MAX_RECORDING_NS) {
        return error_set(error, NULL, "the duration must be above 0 and up to 24h, as in 30s");
    }
    if (recorder->child) {
        return error_set(error, NULL, "a recording is already running");
    }
    snprintf(recorder->next_path, sizeof recorder->next_path, "%s/jvmprof-%d-%u.pb.gz",
             recorder->folder, recorder->target, ++recorder->started_count);
    *recorder->failure = '\0';
    errno = spawn_record(recorder, duration);
    recorder->child = errno ? 0 : recorder->child;
    return recorder->child || error_from_errno(error, NULL, "start 'jvmprof record'");
}

void recorder_keep_next(struct recorder *recorder)
{
    unlink(recorder->path);
    memcpy(recorder->path, recorder->next_path, sizeof recorder->path);
    *recorder->next_path = '\0';
    recorder->begun_count++;
}

void recorder_drop_next(struct recorder *recorder)
{
    unlink(recorder->next_path);
    *recorder->next_path = '\0';
    if (!*recorder->failure) {
        snprintf(recorder->failure, sizeof recorder->failure,
                 "the recording ended before it had any data");
    }
}

void recorder_stop(const struct recorder *recorder)
{
    if (recorder->child) {
        kill(recorder->child, SIGTERM);
    }
}

void recorder_poll(struct recorder *recorder)
{
    int status = 0;
    if (!recorder->child || waitpid(recorder->child, &status, WNOHANG) == 0) {
        return;
    }
    recorder->child = 0;
    if (status != 0) {
        char *log = process_read_file(open(recorder->log_path, O_RDONLY | O_CLOEXEC), NULL);
        const char *message = log ? strstr(log, MESSAGE_PREFIX) : NULL;
        message = message ? message + strlen(MESSAGE_PREFIX) : "'jvmprof record' was ended";
        snprintf(recorder->failure, sizeof recorder->failure, "%.*s", (int)strcspn(message, "\n"),
                 message);
        free(log);
    }
}
