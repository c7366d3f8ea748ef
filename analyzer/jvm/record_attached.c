/*
 * A recording of a running JVM. We hold a lock on the owner file, and the agent records for as long
 * as that is so; the agent holds one on the recording until it has closed it.
 */
#include "analyzer/jvm/record.h"

#include "analyzer/input/progress.h"
#include "analyzer/jvm/agent_library.h"
#include "analyzer/jvm/process.h"
#include "analyzer/render/display.h"
#include "base/clock.h"
#include "base/units.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define POLL_NS (10 * NS_PER_MILLISECOND)
#define CLOSE_WAIT_NS (15 * NS_PER_SECOND)
#define LOG_PREFIX "jvmprof: "

enum {
    MAX_DIRECT_PATH_BYTES = 400 /* the JVM takes 1,024 for all options */
};

/* A descriptor is -1 while it is not open. */
struct session {
    struct record_request *request;
    struct attach_target *target;
    pid_t pid;
    int output;
    int staged; /* what the agent writes, when it cannot reach the output */
    int owner;
    int log;
};

static volatile sig_atomic_t signals_received;

static void on_signal(int number)
{
    (void)number;
    signals_received++;
}

/* Without SA_RESTART, so that a wait for the JVM ends too. */
static void handle_signals(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) {
        sigaction(SIGHUP, &action, NULL);
    }
}

/* Creates a scratch file, and names it to the agent in the option of the same name. */
static int offer_file(struct session *session, const char *option, struct error *error)
{
    char path[PATH_MAX];
    bool named = attach_scratch_path(session->target, option, path, sizeof path, error) &&
                 record_add_option(session->request, option, path, error);
    return named ? attach_scratch_open(session->target, option, O_RDWR | O_CREAT, error) : -1;
}

static bool prepare_files(struct session *session, struct error *error)
{
    struct record_request *request = session->request;
    if ((session->log = offer_file(session, "log", error)) < 0 ||
        (session->owner = offer_file(session, "owner", error)) < 0) {
        return false;
    }
    if (flock(session->owner, LOCK_EX | LOCK_NB) != 0) {
        return error_from_errno(error, NULL, "lock a file in the JVM's /tmp");
    }
    /* Written in place, the file can be read as it grows, and is there even if we are killed. */
    if (!strpbrk(request->output, ",%") && strlen(request->output) <= MAX_DIRECT_PATH_BYTES &&
        attach_shares_file(session->target, session->output, request->output, O_WRONLY)) {
        return record_add_path(request, "file", request->output, error);
    }
    return (session->staged = offer_file(session, "file", error)) >= 0;
}

/* The log's lines since the last call; the caller frees them. */
static char *read_log(const struct session *session)
{
    return process_read_file(dup(session->log), NULL);
}

static void show_log(const struct session *session)
{
    char *text = read_log(session);
    struct arena arena = {0};
    for (char *rest = text; rest && *rest;) {
        fprintf(stderr, "%s\n", display_escape(&arena, strsep(&rest, "\n")));
    }
    arena_release(&arena);
    free(text);
}

static int agent_file(const struct session *session)
{
    return session->staged >= 0 ? session->staged : session->output;
}

static bool is_recording(const struct session *session)
{
    return record_is_being_written(agent_file(session));
}

static bool start_agent(struct session *session, struct error *error)
{
    enum agent_start start = agent_library_start(session->target, session->request->options, error);
    if (start == AGENT_REFUSED) {
        char *text = read_log(session);
        const char *reason = text && *text ? attach_one_line(text) : "it gave no reason";
        reason += strncmp(reason, LOG_PREFIX, strlen(LOG_PREFIX)) == 0 ? strlen(LOG_PREFIX) : 0;
        error_set(error, NULL, "the agent did not start in process %d: %s", session->pid, reason);
        free(text);
    }
    struct stat status;
    return start == AGENT_STARTED &&
           ((fstat(agent_file(session), &status) == 0 && status.st_size > 0) ||
            is_recording(session) ||
            error_set(error, NULL, "the agent's options turned it off, so nothing was recorded"));
}

static int64_t sleep_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    return clock_read(CLOCK_MONOTONIC);
}

static void watch(const struct session *session)
{
    int64_t duration_ns = session->request->duration_ns;
    if (duration_ns > 0) {
        fprintf(stderr, "Recording process %d for %s. Ctrl-C stops sooner.\n", session->pid,
                quantity_format((double)duration_ns, UNIT_NANOSECONDS).text);
    } else {
        fprintf(stderr, "Recording process %d until Ctrl-C.\n", session->pid);
    }
    show_log(session);
    char label[sizeof(struct quantity_text) + sizeof "Recorded "] = "";
    struct progress progress = progress_start(label, (uint64_t)duration_ns);
    int64_t start = sleep_briefly();
    while (signals_received == 0 && is_recording(session)) {
        int64_t elapsed = sleep_briefly() - start;
        snprintf(label, sizeof label, "Recorded %lld s", (long long)(elapsed / NS_PER_SECOND));
        progress_update(&progress, (uint64_t)elapsed);
    }
    progress_finish(&progress);
}

/* A second signal ends the wait. */
static void stop_agent(const struct session *session)
{
    flock(session->owner, LOCK_UN);
    int64_t deadline = sleep_briefly() + CLOSE_WAIT_NS;
    while (is_recording(session) && signals_received < 2 && sleep_briefly() < deadline) {
    }
    show_log(session);
    if (is_recording(session)) {
        fputs("The JVM has not closed the recording yet, so its last moments are missing.\n",
              stderr);
    } else if (!attach_is_alive(session->target)) {
        fprintf(stderr, "Process %d has ended.\n", session->pid);
    }
}

static bool fetch_staged(const struct session *session, struct error *error)
{
    struct stat status;
    bool copying = fstat(session->staged, &status) == 0 && ftruncate(session->output, 0) == 0;
    for (off_t offset = 0; copying && offset < status.st_size;) {
        copying = sendfile(session->output, session->staged, &offset,
                           (size_t)(status.st_size - offset)) > 0;
    }
    return copying || error_from_errno(error, session->request->output, "write the recording");
}

bool record_attached(struct record_request *request, pid_t pid, struct error *error)
{
    struct session session = {request, .pid = pid, .staged = -1, .owner = -1, .log = -1};
    if ((session.output = record_open_output(request, error)) < 0) {
        return false;
    }
    handle_signals(on_signal);
    bool recorded = (session.target = attach_open(pid, error)) && prepare_files(&session, error) &&
                    start_agent(&session, error);
    if (recorded) {
        watch(&session);
        stop_agent(&session);
        recorded = session.staged < 0 || fetch_staged(&session, error);
    }
    const int files[] = {session.staged, session.owner, session.log};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] >= 0) {
            close(files[i]);
        }
    }
    attach_close(session.target);
    record_close_output(request, session.output);
    handle_signals(SIG_DFL);
    return recorded;
}
