/*
 * A JVM listens on /tmp/.java_pidPID once it has found /tmp/.attach_pidPID on a SIGQUIT. A request
 * is five NUL-terminated strings; the answer is a status line and the command's output.
 */
#include "analyzer/jvm/attach.h"

#include "analyzer/jvm/target.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define PROTOCOL_VERSION "1"
#define POLL_NS (10 * NS_PER_MILLISECOND)
#define LISTENER_WAIT_SECONDS 15
/* In `java ... & jvmprof record --pid $!`, the process is not a JVM yet. */
#define EXEC_WAIT_NS NS_PER_SECOND
#define START_WAIT_NS (10 * NS_PER_SECOND)
#define SETTLE_NS (900 * NS_PER_MILLISECOND)

enum {
    MAX_ARGUMENT_BYTES = 1024
};

/* False if a signal came. */
static bool pause_for(int64_t nanoseconds)
{
    return nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL) == 0;
}

static bool may_be_starting(const struct attach_target *target)
{
    const struct process *process = &target->process;
    enum jvm_state state = target->facts.state;
    return (state == JVM_DEAF || state == JVM_ABSENT) &&
           process->age_ns < (strcmp(process->name, "java") == 0 ? START_WAIT_NS : EXEC_WAIT_NS);
}

static bool wait_until_attachable(struct attach_target *target, struct error *error)
{
    struct process *process = &target->process;
    jvm_facts_read(process, &target->facts);
    while (may_be_starting(target) && pause_for(POLL_NS) && process_refresh(process)) {
        jvm_facts_read(process, &target->facts);
    }
    if (!attach_is_alive(target)) {
        return error_set(error, NULL, "process %d has ended", process->pid);
    }
    const char *obstacle = jvm_state_obstacle(target->facts.state);
    if (obstacle) {
        return error_set(error, NULL, "process %d (%s) %s", process->pid, process->name, obstacle);
    }
    /* Only the counters tell when a JVM has finished starting. */
    if (!*target->facts.version && process->age_ns < 2 * SETTLE_NS) {
        pause_for(SETTLE_NS);
    }
    return true;
}

/* An O_PATH descriptor of the JVM's socket, or -1. A link there is not followed. */
static int find_socket(const struct attach_target *target)
{
    char name[NAME_MAX];
    jvm_socket_name(&target->process, name);
    return openat(target->tmp, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

static bool is_listening(const struct attach_target *target)
{
    int handle = find_socket(target);
    return handle >= 0 && close(handle) == 0;
}

static bool signal_and_wait(const struct attach_target *target, struct error *error)
{
    pid_t pid = target->process.pid;
    if (!process_signal(&target->process, SIGQUIT)) {
        return error_from_errno(error, NULL, "signal the JVM");
    }
    for (int64_t waited = 0; !is_listening(target); waited += POLL_NS) {
        if (!attach_is_alive(target)) {
            return error_set(error, NULL, "process %d has ended", pid);
        }
        if (waited > LISTENER_WAIT_SECONDS * NS_PER_SECOND || !pause_for(POLL_NS)) {
            return error_set(error, NULL,
                             "process %d did not start its attach listener; it may be frozen, or "
                             "in a long pause",
                             pid);
        }
    }
    return true;
}

/*
 * A SIGQUIT to a JVM that already listens would print a thread dump. So of several commands, only
 * the one that holds the lock on the trigger file may send it.
 */
static bool start_listener(const struct attach_target *target, struct error *error)
{
    char name[NAME_MAX];
    snprintf(name, sizeof name, ".attach_pid%d", target->process.inner_pid);
    process_borrow_rights(&target->process);
    int trigger = openat(target->tmp, name, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (trigger < 0 && errno == EEXIST) {
        int handle = openat(target->tmp, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        trigger = process_reopen_regular(handle, O_RDONLY);
    }
    process_return_rights();
    int failure = errno;
    struct stat status;
    bool started = is_listening(target);
    if (trigger < 0) {
        return started ||
               error_set(error, NULL, "cannot create /tmp/%s for process %d: %s", name,
                         target->process.pid,
                         failure == EINVAL ? "something else is there" : strerror(failure));
    }
    if (fstat(trigger, &status) != 0 || status.st_uid != target->process.uid) {
        error_set(error, NULL, "/tmp/%s belongs to another user than the JVM's", name);
    } else if (flock(trigger, LOCK_EX) != 0) {
        error_from_errno(error, NULL, "wait for another attach");
    } else {
        started = is_listening(target) || signal_and_wait(target, error);
    }
    process_borrow_rights(&target->process);
    unlinkat(target->tmp, name, 0);
    process_return_rights();
    close(trigger);
    return started;
}

struct attach_target *attach_open(pid_t pid, struct error *error)
{
    struct attach_target *target = calloc(1, sizeof *target);
    if (!target) {
        error_out_of_memory(error);
        return NULL;
    }
    target->tmp = -1;
    target->scratch = -1;
    bool ready = process_open(&target->process, pid, error) && wait_until_attachable(target, error);
    if (ready) {
        target->tmp = process_open_path(&target->process, "/tmp", O_DIRECTORY);
        ready = target->tmp >= 0 ? target->facts.is_listening || start_listener(target, error)
                                 : error_from_errno(error, NULL, "open the JVM's /tmp");
    }
    if (!ready) {
        attach_close(target);
        return NULL;
    }
    return target;
}

/* Connects only to a socket that the JVM's user owns, and talks only if the JVM is behind it. */
static bool connect_to_jvm(const struct attach_target *target, int connection, struct error *error)
{
    const struct process *process = &target->process;
    int handle = find_socket(target);
    struct stat status;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", handle);
    struct ucred peer = {0};
    socklen_t peer_size = sizeof peer;
    bool is_plausible = handle >= 0 && fstat(handle, &status) == 0 && S_ISSOCK(status.st_mode) &&
                        status.st_uid == process->uid;
    process_borrow_rights(process);
    bool is_jvm = is_plausible &&
                  connect(connection, (struct sockaddr *)&address, sizeof address) == 0 &&
                  getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 &&
                  peer.pid == process->pid;
    process_return_rights();
    if (handle >= 0) {
        close(handle);
    }
    return is_jvm || error_set(error, NULL,
                               "process %d does not listen on its /tmp/.java_pid%d; if that file "
                               "is stale, remove it and try again",
                               process->pid, process->inner_pid);
}

static bool send_request(int connection, const char *command, const char *const *arguments,
                         struct error *error)
{
    const char *words[2 + ATTACH_MAX_ARGUMENTS] = {PROTOCOL_VERSION, command};
    struct iovec parts[2 + ATTACH_MAX_ARGUMENTS];
    for (size_t i = 0; i < 2 + ATTACH_MAX_ARGUMENTS; i++) {
        if (!words[i]) {
            words[i] = *arguments ? *arguments++ : "";
        }
        parts[i] = (struct iovec){(void *)words[i], strlen(words[i]) + 1};
        if (strlen(words[i]) > MAX_ARGUMENT_BYTES) {
            return error_set(error, NULL, "a JVM takes at most %d bytes of options on attach",
                             MAX_ARGUMENT_BYTES);
        }
    }
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2 + ATTACH_MAX_ARGUMENTS};
    return sendmsg(connection, &message, MSG_NOSIGNAL) > 0 ||
           error_from_errno(error, NULL, "send the JVM a request");
}

char *attach_one_line(char *output)
{
    for (char *end = strchr(output, '\n'); end; end = strchr(end + 1, '\n')) {
        *end = end[1] ? ' ' : '\0';
    }
    return output;
}

/* Takes the connection. */
static char *read_answer(int connection, const char *command, struct error *error)
{
    char *answer = process_read_file(connection, NULL);
    if (!answer) {
        error_from_errno(error, NULL, "read the JVM's answer");
        return NULL;
    }
    char *output = strchrnul(answer, '\n');
    output += *output == '\n';
    if (strncmp(answer, "0\n", 2) == 0) {
        return memmove(answer, output, strlen(output) + 1);
    }
    if (*answer) {
        error_set(error, NULL, "the JVM refused '%s': %s", command,
                  *output ? attach_one_line(output) : "it gave no reason");
    } else {
        error_set(error, NULL, "the JVM hung up: it has ended, or runs under another group id");
    }
    free(answer);
    return NULL;
}

char *attach_run(struct attach_target *target, const char *command, const char *const *arguments,
                 struct error *error)
{
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0) {
        error_from_errno(error, NULL, "create a socket");
        return NULL;
    }
    if (connect_to_jvm(target, connection, error) &&
        send_request(connection, command, arguments, error)) {
        return read_answer(connection, command, error);
    }
    close(connection);
    return NULL;
}

bool attach_shares_file(const struct attach_target *target, int file, const char *path, int flags)
{
    int theirs = process_open_path(&target->process, path, flags);
    if (theirs < 0) {
        return false;
    }
    struct stat our_status;
    struct stat their_status;
    bool same = fstat(file, &our_status) == 0 && fstat(theirs, &their_status) == 0 &&
                our_status.st_dev == their_status.st_dev &&
                our_status.st_ino == their_status.st_ino;
    close(theirs);
    return same;
}

bool attach_is_alive(const struct attach_target *target)
{
    struct process now = target->process;
    return process_refresh(&now);
}

void attach_close(struct attach_target *target)
{
    if (!target) {
        return;
    }
    target_remove_scratch(target);
    if (target->tmp >= 0) {
        close(target->tmp);
    }
    process_close(&target->process);
    free(target);
}
