#include "analyzer/jvm/process.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_FILE_BYTES = 16 << 20,
    READ_BYTES = 16 << 10,
    START_TIME_FIELD = 22, /* of /proc/PID/stat */
    MAX_GROUPS = 1024,
};

/* The user and group ids belong to the whole process, so the saved ones are global too. */
static struct {
    bool are_borrowed;
    gid_t gid;
    int group_count;
    gid_t groups[MAX_GROUPS];
} own_rights;

static void close_keeping_errno(int file)
{
    int saved = errno;
    close(file);
    errno = saved;
}

char *process_read_file(int file, size_t *size)
{
    ARRAY(char) text = {0};
    ssize_t count = file >= 0 ? 1 : -1;
    while (count > 0 && text.count < MAX_FILE_BYTES) {
        count = ARRAY_RESERVE(&text, text.count + READ_BYTES + 1)
                    ? read(file, text.items + text.count, READ_BYTES)
                    : -1;
        text.count += count > 0 ? (size_t)count : 0;
    }
    if (file >= 0) {
        close_keeping_errno(file);
    }
    if (count < 0 || !text.items) {
        free(text.items);
        return NULL;
    }
    text.items[text.count] = '\0';
    if (size) {
        *size = text.count;
    }
    return text.items;
}

char *process_read(const struct process *process, const char *name, size_t *size)
{
    return process_read_file(openat(process->folder, name, O_RDONLY | O_CLOEXEC), size);
}

/* The value in `column` of a line of the status file, or its last value if there are fewer. */
static unsigned long long status_number(const char *status, const char *key, int column, int base)
{
    const char *line = strstr(status, key);
    const char *next = line ? line + strlen(key) : "";
    unsigned long long value = 0;
    for (; column >= 0 && *next == '\t'; column--) {
        char *end = NULL;
        unsigned long long number = strtoull(next, &end, base);
        if (end == next) {
            break;
        }
        value = number;
        next = end;
    }
    return value;
}

/* The name is between parentheses and may hold any character. */
static void parse_stat(struct process *process, const char *stat)
{
    const char *name = strchr(stat, '(');
    const char *field = strrchr(stat, ')');
    if (!name || !field || field[1] != ' ') {
        return;
    }
    snprintf(process->name, sizeof process->name, "%.*s", (int)(field - name - 1), name + 1);
    process->state = field[2];
    for (int number = 2; field && number < START_TIME_FIELD; number++) {
        field = strchr(field + 1, ' ');
    }
    int64_t start_ticks = field ? strtoll(field, NULL, 10) : 0;
    int64_t tick_ns = NS_PER_SECOND / sysconf(_SC_CLK_TCK);
    bool is_in_range = start_ticks >= 0 && start_ticks <= INT64_MAX / tick_ns;
    process->age_ns = clock_read(CLOCK_BOOTTIME) - (is_in_range ? start_ticks * tick_ns : 0);
}

bool process_refresh(struct process *process)
{
    char *status = process_read(process, "status", NULL);
    char *stat = process_read(process, "stat", NULL);
    process->state = 'Z';
    if (status && stat) {
        parse_stat(process, stat);
        process->pid = (pid_t)status_number(status, "\nTgid:", 0, 10);
        process->inner_pid = (pid_t)status_number(status, "\nNSpid:", INT_MAX, 10);
        process->inner_pid = process->inner_pid != 0 ? process->inner_pid : process->pid;
        process->uid = (uid_t)status_number(status, "\nUid:", 1, 10);
        process->gid = (gid_t)status_number(status, "\nGid:", 1, 10);
        process->thread_count = (long)status_number(status, "\nThreads:", 0, 10);
        process->catches_quit = status_number(status, "\nSigCgt:", 0, 16) >> (SIGQUIT - 1) & 1;
    }
    free(status);
    free(stat);
    return process->state != 'Z' && process->state != 'X';
}

bool process_open(struct process *process, pid_t pid, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d", pid);
    *process = (struct process){.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (process->folder < 0 || !process_refresh(process)) {
        error_set(error, NULL, "there is no running process %d; 'jvmprof ps' lists the JVMs", pid);
    } else if (process->pid != pid) {
        error_set(error, NULL, "%d is a thread; its process is %d", pid, process->pid);
    } else {
        return true;
    }
    process_close(process);
    return false;
}

bool process_signal(const struct process *process, int number)
{
    /* The call came with Linux 5.1, and older seccomp filters refuse it. */
    return syscall(SYS_pidfd_send_signal, process->folder, number, NULL, 0) == 0 ||
           ((errno == ENOSYS || errno == EPERM) && kill(process->pid, number) == 0);
}

/* If root may not change its ids, O_NOFOLLOW and O_EXCL are still there to protect it. */
void process_borrow_rights(const struct process *process)
{
    if (geteuid() != 0) {
        return;
    }
    own_rights.are_borrowed = true;
    own_rights.gid = getegid();
    own_rights.group_count = getgroups(MAX_GROUPS, own_rights.groups);
    setgroups(0, NULL);
    if (setegid(process->gid) != 0 || seteuid(process->uid) != 0) {
        process_return_rights();
    }
}

void process_return_rights(void)
{
    int saved = errno;
    if (own_rights.are_borrowed && seteuid(0) == 0 && setegid(own_rights.gid) == 0) {
        setgroups(own_rights.group_count > 0 ? (size_t)own_rights.group_count : 0,
                  own_rights.groups);
    }
    own_rights.are_borrowed = false;
    errno = saved;
}

/* Before Linux 5.6, no link can be followed safely, so none is. */
static int open_without_links(int start, const char *path, int flags)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    int handle = dup(start);
    for (char *rest = copy; rest && handle >= 0;) {
        const char *part = strsep(&rest, "/");
        if (*part) {
            int next = openat(handle, part, O_NOFOLLOW | (rest ? flags | O_DIRECTORY : flags));
            close_keeping_errno(handle);
            handle = next;
        }
    }
    return handle;
}

/* A plain open would follow an absolute link out of the container, into our own files. */
static int open_handle(int start, const char *path, int flags)
{
    struct open_how how = {.flags = (unsigned)flags,
                           .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    int handle = (int)syscall(SYS_openat2, start, path, &how, sizeof how);
    bool unsupported = handle < 0 && (errno == ENOSYS || errno == EPERM || errno == EAGAIN);
    return unsupported ? open_without_links(start, path, flags) : handle;
}

int process_reopen_regular(int handle, int flags)
{
    if (handle < 0) {
        return -1;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/self/fd/%d", handle);
    struct stat status;
    int file = -1;
    errno = EINVAL;
    if (fstat(handle, &status) == 0 && S_ISREG(status.st_mode)) {
        file = open(path, flags | O_CLOEXEC | O_NONBLOCK);
    }
    close_keeping_errno(handle);
    return file;
}

int process_open_path(const struct process *process, const char *path, int flags)
{
    int start = openat(process->folder, *path == '/' ? "root" : "cwd", O_PATH | O_CLOEXEC);
    if (start < 0) {
        return -1;
    }
    process_borrow_rights(process);
    int handle = open_handle(start, path, O_PATH | O_CLOEXEC | (flags & O_DIRECTORY));
    int file = flags & O_DIRECTORY ? handle : process_reopen_regular(handle, flags);
    process_return_rights();
    close_keeping_errno(start);
    return file;
}

void process_close(struct process *process)
{
    if (process->folder >= 0) {
        close(process->folder);
    }
    process->folder = -1;
}
