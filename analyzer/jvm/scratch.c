#include "analyzer/jvm/attach.h"

#include "analyzer/input/random_bytes.h"
#include "analyzer/jvm/target.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int target_private_folder(const struct attach_target *target, int parent, const char *name)
{
    if (mkdirat(parent, name, S_IRWXU) != 0 && errno != EEXIST) {
        return -1;
    }
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && (fstat(folder, &status) != 0 || status.st_uid != target->process.uid ||
                        (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)) {
        close(folder);
        errno = EPERM;
        return -1;
    }
    return folder;
}

static bool ensure_scratch(struct attach_target *target, struct error *error)
{
    uint64_t random = 0;
    if (target->scratch < 0 && random_bytes_read(&random, sizeof random)) {
        snprintf(target->scratch_name, sizeof target->scratch_name, "jvmprof-%016" PRIx64, random);
        process_borrow_rights(&target->process);
        target->scratch = target_private_folder(target, target->tmp, target->scratch_name);
        process_return_rights();
    }
    return target->scratch >= 0 || error_from_errno(error, NULL, "make a folder in the JVM's /tmp");
}

bool attach_scratch_path(struct attach_target *target, const char *name, char *out, size_t capacity,
                         struct error *error)
{
    return ensure_scratch(target, error) &&
           ((size_t)snprintf(out, capacity, "/tmp/%s/%s", target->scratch_name, name) < capacity ||
            error_set(error, name, "the name is too long"));
}

int attach_scratch_open(struct attach_target *target, const char *name, int flags,
                        struct error *error)
{
    char path[PATH_MAX];
    if (!attach_scratch_path(target, name, path, sizeof path, error)) {
        return -1;
    }
    process_borrow_rights(&target->process);
    int file = flags & O_CREAT
                   ? openat(target->scratch, name, flags | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)
                   : process_reopen_regular(
                         openat(target->scratch, name, O_PATH | O_NOFOLLOW | O_CLOEXEC), flags);
    process_return_rights();
    if (file < 0) {
        error_from_errno(error, path, "open it in the JVM's /tmp");
    }
    return file;
}

void target_remove_scratch(struct attach_target *target)
{
    DIR *entries = target->scratch >= 0 ? fdopendir(target->scratch) : NULL;
    if (!entries) {
        return;
    }
    process_borrow_rights(&target->process);
    for (struct dirent *entry = NULL; (entry = readdir(entries));) {
        unlinkat(target->scratch, entry->d_name, 0);
    }
    unlinkat(target->tmp, target->scratch_name, AT_REMOVEDIR);
    process_return_rights();
    closedir(entries);
    target->scratch = -1;
}
