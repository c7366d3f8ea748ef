#include "analyzer/heap/capture.h"

#include "analyzer/jvm/attach.h"
#include "base/array.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define DUMP_NAME "heap.hprof"

static bool request_dump(struct attach_target *target, pid_t pid, struct error *error)
{
    char path[PATH_MAX];
    if (!attach_scratch_path(target, DUMP_NAME, path, sizeof path, error)) {
        return false;
    }
    char *answer = attach_run(target, "dumpheap", (const char *[]){path, "-live", NULL}, error);
    if (answer == NULL) {
        return false;
    }
    /* The JVM's status is success even if it could not write the file. */
    bool is_written = strstr(answer, "Heap dump file created") != NULL;
    if (!is_written) {
        error_set(error, NULL, "process %d could not write the dump to its /tmp: %s", pid,
                  attach_one_line(answer));
    }
    free(answer);
    return is_written;
}

/* Returns a descriptor of the dump, whose file is already deleted; or -1. */
static int take_dump(pid_t pid, FILE *notices, struct error *error)
{
    struct attach_target *target = attach_open(pid, error);
    if (target == NULL) {
        return -1;
    }
    fprintf(notices,
            "Dumping the heap of process %d. This pauses the JVM for a full collection and until "
            "the dump is written.\n",
            pid);
    fflush(notices);
    int descriptor = request_dump(target, pid, error)
                         ? attach_scratch_open(target, DUMP_NAME, O_RDONLY, error)
                         : -1;
    attach_close(target);
    return descriptor;
}

static bool copy_file(int from, int to)
{
    off_t offset = 0;
    ssize_t count;
    do {
        count = sendfile(to, from, &offset, INT_MAX);
    } while (count > 0);
    return count == 0;
}

/* The file is made first, so that a bad path costs the JVM no pause. */
static int take_and_keep(pid_t pid, const char *path, FILE *notices, struct error *error)
{
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (copy < 0) {
        error_from_errno(error, path, "create it");
        return -1;
    }
    int descriptor = take_dump(pid, notices, error);
    if (descriptor >= 0 && !copy_file(descriptor, copy)) {
        error_from_errno(error, path, "write it");
        close(descriptor);
        descriptor = -1;
    }
    close(copy);
    if (descriptor < 0) {
        unlink(path);
    }
    return descriptor;
}

static void interrupt_wait(int number)
{
    (void)number;
}

struct source *heap_capture(pid_t pid, const char *keep_path, FILE *notices, struct error *error)
{
    /* Being killed would leave a copy of the heap in the JVM's /tmp, so these only end the wait. */
    static const int signals[] = {SIGINT, SIGTERM};
    struct sigaction actions[COUNT_OF(signals)];
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], &(struct sigaction){.sa_handler = interrupt_wait}, &actions[i]);
    }
    int descriptor =
        keep_path ? take_and_keep(pid, keep_path, notices, error) : take_dump(pid, notices, error);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], &actions[i], NULL);
    }
    if (descriptor < 0) {
        return NULL;
    }
    return source_from_descriptor(keep_path ? keep_path : DUMP_NAME, descriptor, error);
}
