#include "analyzer/jvm/agent_library.h"

#include "analyzer/jvm/target.h"
#include "base/array.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <zlib.h>

#define LIBRARY_NAME "libjvmprof.so"
#define RETURN_CODE_LABEL "return code: "

bool agent_library_find(char out[PATH_MAX], struct error *error)
{
    static const char *const places[] = {".", "../lib/jvmprof"};
    char folder[PATH_MAX];
    if (!realpath("/proc/self/exe", folder)) {
        return error_from_errno(error, NULL, "find this program's own path");
    }
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s/" LIBRARY_NAME, folder, places[i]) < PATH_MAX &&
            realpath(path, out)) {
            return true;
        }
    }
    return error_set(error, NULL, "cannot find " LIBRARY_NAME " in %s or in %s/%s", folder, folder,
                     places[1]);
}

/* Through a rename, so that no JVM loads half a file, and none that has it loaded is disturbed. */
static bool write_library(int folder, const char *image, size_t size)
{
    char draft[NAME_MAX];
    snprintf(draft, sizeof draft, "draft-%d", getpid());
    unlinkat(folder, draft, 0);
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IXUSR);
    if (file < 0) {
        return false;
    }
    bool written = write(file, image, size) == (ssize_t)size;
    written = close(file) == 0 && written && renameat(folder, draft, folder, LIBRARY_NAME) == 0;
    unlinkat(folder, draft, 0);
    return written;
}

static bool copy_into(const struct attach_target *target, const char *place, const char *name,
                      const char *image, size_t size)
{
    int parent = process_open_path(&target->process, place, O_DIRECTORY);
    if (parent < 0) {
        return false;
    }
    struct statvfs mount;
    bool may_execute = fstatvfs(parent, &mount) == 0 && !(mount.f_flag & ST_NOEXEC);
    process_borrow_rights(&target->process);
    int folder = may_execute ? target_private_folder(target, parent, name) : -1;
    bool copied = folder >= 0 && write_library(folder, image, size);
    process_return_rights();
    if (folder >= 0) {
        close(folder);
    }
    close(parent);
    return copied;
}

/* Takes `file`. */
static bool copy_library(const struct attach_target *target, int file, char out[PATH_MAX],
                         struct error *error)
{
    static const char *const places[] = {"/tmp", "/var/tmp", "/dev/shm"};
    size_t size = 0;
    char *image = process_read_file(file, &size);
    if (!image) {
        return error_from_errno(error, out, "read the agent");
    }
    char name[NAME_MAX];
    snprintf(name, sizeof name, ".jvmprof-%u-%08lx", target->process.uid,
             crc32_z(0, (const Bytef *)image, size));
    bool copied = false;
    for (size_t i = 0; i < COUNT_OF(places) && !copied; i++) {
        copied = copy_into(target, places[i], name, image, size);
        snprintf(out, PATH_MAX, "%s/%s/" LIBRARY_NAME, places[i], name);
    }
    free(image);
    return copied || error_set(error, NULL,
                               "cannot copy the agent to process %d: it needs a writable /tmp, "
                               "/var/tmp or /dev/shm that is not mounted noexec",
                               target->process.pid);
}

/* The dynamic linker knows a loaded library by its name, even after the file is deleted. */
static bool reuse_loaded_library(const struct attach_target *target, char out[PATH_MAX])
{
    const struct jvm_facts *facts = &target->facts;
    int file = *facts->agent ? process_open_path(&target->process, facts->agent, O_RDONLY) : -1;
    if (file >= 0) {
        close(file);
    }
    memcpy(out, facts->agent, PATH_MAX);
    return file >= 0 || facts->is_agent_deleted;
}

static bool deliver_library(const struct attach_target *target, char out[PATH_MAX],
                            struct error *error)
{
    if (reuse_loaded_library(target, out)) {
        return true;
    }
    if (!agent_library_find(out, error)) {
        return false;
    }
    int file = open(out, O_RDONLY | O_CLOEXEC);
    if (attach_shares_file(target, file, out, O_RDONLY)) {
        close(file);
        return true;
    }
    return copy_library(target, file, out, error);
}

enum agent_start agent_library_start(struct attach_target *target, const char *options,
                                     struct error *error)
{
    char path[PATH_MAX];
    const char *const arguments[] = {path, "true", options, NULL};
    char *answer =
        deliver_library(target, path, error) ? attach_run(target, "load", arguments, error) : NULL;
    if (!answer) {
        return AGENT_NOT_LOADED;
    }
    /* JDK 8 gives the bare number. From 21 on, a failure to load comes as ordinary output. */
    const char *label = strstr(answer, RETURN_CODE_LABEL);
    const char *number = label ? label + strlen(RETURN_CODE_LABEL) : answer;
    char *end = NULL;
    enum agent_start start = strtol(number, &end, 10) == 0 ? AGENT_STARTED : AGENT_REFUSED;
    if (end == number) {
        start = AGENT_NOT_LOADED;
        error_set(error, NULL, "the JVM could not load the agent: %s", attach_one_line(answer));
    }
    free(answer);
    return start;
}
