#include "tests/unit/cgroup/folders.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"

#define FOLDER_TEMPLATE "/tmp/jvmprof-cgroup-XXXXXX"
#define MAX_OPEN_FOLDERS 8

static char folder[sizeof FOLDER_TEMPLATE];

void folders_enter(void)
{
    memcpy(folder, FOLDER_TEMPLATE, sizeof folder);
    if (mkdtemp(folder) == NULL || chdir(folder) != 0) {
        abort();
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void folders_leave(void)
{
    if (chdir("/") != 0 ||
        nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0) {
        abort();
    }
}

static void write_bytes(const char *path, const void *bytes, size_t size)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        char above[PATH_MAX];
        snprintf(above, sizeof above, "%.*s", (int)(slash - path), path);
        mkdir(above, S_IRWXU);
    }
    FILE *file = fopen(path, "w");
    if (file == NULL || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
        abort();
    }
}

void folders_write(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

struct cgroup_cpu folders_read(void)
{
    struct cgroup cgroup;
    cgroup_find(&cgroup, "cpu", ".");
    return cgroup_read_cpu(&cgroup);
}

struct cgroup_memory folders_read_memory(void)
{
    struct cgroup cgroup;
    cgroup_find(&cgroup, "memory", ".");
    return cgroup_read_memory(&cgroup);
}

struct cgroup_cpu folders_read_damaged(const uint8_t *data, size_t size)
{
    static const char *const FILES[][2] = {
        {"cgroup", "0::/a\n"},
        {"mountinfo", "1 2 0:3 / tree rw - cgroup2 cgroup2 rw\n"},
        {"tree/a/cpu.max", "50000 100000\n"},
        {"tree/a/cpu.stat", "nr_periods 9\nnr_throttled 4\nthrottled_usec 7\n"},
        {"tree/a/memory.max", "900\n"},
        {"tree/a/memory.current", "500\n"},
        {"tree/a/memory.stat", "active_file 7\ninactive_file 8\n"},
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        folders_write(FILES[i][0], FILES[i][1]);
    }
    if (size > 0) {
        write_bytes(FILES[data[0] % COUNT_OF(FILES)][0], data + 1, size - 1);
    }
    if (folders_read_memory().used_bytes < -1) {
        abort();
    }
    return folders_read();
}
