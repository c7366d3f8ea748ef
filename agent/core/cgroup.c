#include "agent/core/cgroup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/core/handler/clock.h"
#include "agent/core/small_file.h"

#define MILLICORES_PER_CORE 1000
#define MAX_FILE_SIZE 4096
/* Leaves room to change the unit of a quota or of microseconds. */
#define MAX_SCALED (INT64_MAX / 1000)

/* The first fields of a line of mountinfo. */
enum {
    MOUNT_ROOT = 3,
    MOUNT_POINT = 4,
    MOUNT_FIELD_COUNT,
};

static bool lists(const char *list, const char *controller)
{
    for (const char *item = list; *item != '\0'; item += *item == ',') {
        size_t length = strcspn(item, ",");
        if (length == strlen(controller) && memcmp(item, controller, length) == 0) {
            return true;
        }
        item += length;
    }
    return false;
}

/* Calls `take` with each line, without its end, until that returns true. */
static void read_lines(const char *folder, const char *name, struct cgroup *cgroup,
                       bool (*take)(struct cgroup *cgroup, char *line))
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return;
    }
    char *line = NULL;
    size_t capacity = 0;
    for (bool is_done = false; !is_done && getline(&line, &capacity, file) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        is_done = take(cgroup, line);
    }
    free(line);
    fclose(file);
}

/* "4:cpu,cpuacct:/a" or "0::/a". Where a system has both versions, version 1 has the controller. */
static bool take_membership(struct cgroup *cgroup, char *line)
{
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (line != NULL && (controllers[0] == '\0' || lists(controllers, cgroup->controller))) {
        cgroup->version = controllers[0] == '\0' ? 2 : 1;
        snprintf(cgroup->folder, sizeof cgroup->folder, "%s", line);
    }
    return cgroup->version == 1;
}

/* mountinfo writes a space or a backslash as a backslash and three octal digits. */
static void unescape(char *text)
{
    const size_t digits = 3;
    for (char *at = text; (at = strchr(at, '\\')) != NULL; at++) {
        if (strspn(at + 1, "01234567") >= digits) {
            *at = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            memmove(at + 1, at + 1 + digits, strlen(at + 1 + digits) + 1);
        }
    }
}

/* "37 36 0:33 /docker/a /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu" */
static bool take_mount(struct cgroup *cgroup, char *line)
{
    char *tail = strstr(line, " - ");
    if (tail == NULL) {
        return false;
    }
    *tail = '\0';
    tail += strlen(" - ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    char *fields[MOUNT_FIELD_COUNT];
    for (int i = 0; i < MOUNT_FIELD_COUNT; i++) {
        fields[i] = strsep(&line, " ");
    }
    bool is_ours = cgroup->version == 2 ? strcmp(type, "cgroup2") == 0
                                        : strcmp(type, "cgroup") == 0 && tail != NULL &&
                                              lists(tail, cgroup->controller);
    if (!is_ours || fields[MOUNT_POINT] == NULL) {
        return false;
    }
    unescape(fields[MOUNT_ROOT]);
    unescape(fields[MOUNT_POINT]);
    /* A container may see only its own part of the tree, and yet the whole of its cgroup's path. */
    size_t hidden = strcmp(fields[MOUNT_ROOT], "/") == 0 ? 0 : strlen(fields[MOUNT_ROOT]);
    const char *rest =
        strncmp(cgroup->folder, fields[MOUNT_ROOT], hidden) == 0 ? cgroup->folder + hidden : "";
    bool is_inside = rest[0] == '/' && rest[1] != '\0' && strncmp(rest, "/..", strlen("/..")) != 0;
    char folder[PATH_MAX];
    int length =
        snprintf(folder, sizeof folder, "%s%s", fields[MOUNT_POINT], is_inside ? rest : "");
    if (length >= (int)sizeof folder) {
        return false;
    }
    memcpy(cgroup->folder, folder, (size_t)length + 1);
    cgroup->mount_length = (int)strlen(fields[MOUNT_POINT]);
    return true;
}

void cgroup_find(struct cgroup *cgroup, const char *controller, const char *process_folder)
{
    *cgroup = (struct cgroup){.controller = controller};
    read_lines(process_folder, "cgroup", cgroup, take_membership);
    if (cgroup->version != 0) {
        read_lines(process_folder, "mountinfo", cgroup, take_mount);
    }
    cgroup->version = cgroup->mount_length > 0 ? cgroup->version : 0;
}

/* Reads a file of the folder that the first `length` bytes of the cgroup's name. */
static void read_file(const struct cgroup *cgroup, int length, const char *name,
                      char text[MAX_FILE_SIZE])
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%.*s/%s", length, cgroup->folder, name);
    small_file_read(path, text, MAX_FILE_SIZE);
}

static int64_t number_at(const char *text)
{
    char *end = NULL;
    long long number = text != NULL ? strtoll(text, &end, 10) : -1;
    return end != text && number >= 0 ? number : -1;
}

/* The number in the line that starts with `key`, which ends with a space. */
static int64_t number_named(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    while (at != NULL && at != text && at[-1] != '\n') {
        at = strstr(at + 1, key);
    }
    return number_at(at != NULL ? at + strlen(key) : NULL);
}

static int64_t read_quota(const struct cgroup *cgroup, int length)
{
    char text[MAX_FILE_SIZE];
    read_file(cgroup, length, cgroup->version == 2 ? "cpu.max" : "cpu.cfs_quota_us", text);
    int64_t quota = number_at(text);
    if (quota > 0 && cgroup->version == 1) {
        read_file(cgroup, length, "cpu.cfs_period_us", text);
    }
    int64_t period = number_at(cgroup->version == 2 ? strchr(text, ' ') : text);
    return quota > 0 && quota <= MAX_SCALED && period > 0 ? quota * MILLICORES_PER_CORE / period
                                                          : -1;
}

/* Version 1 has a huge number where version 2 has "max". */
static int64_t read_memory_limit(const struct cgroup *cgroup, int length)
{
    char text[MAX_FILE_SIZE];
    read_file(cgroup, length, cgroup->version == 2 ? "memory.max" : "memory.limit_in_bytes", text);
    int64_t limit = number_at(text);
    return limit <= MAX_SCALED ? limit : -1;
}

/* Returns the length of the name of the folder with the smallest limit, or 0 if none has one. */
static int find_tightest(const struct cgroup *cgroup,
                         int64_t (*read_limit)(const struct cgroup *cgroup, int length),
                         int64_t *smallest)
{
    int tightest = 0;
    for (int length = (int)strlen(cgroup->folder);
         cgroup->version != 0 && length >= cgroup->mount_length; length--) {
        bool is_folder = cgroup->folder[length] == '/' || cgroup->folder[length] == '\0';
        int64_t limit = is_folder ? read_limit(cgroup, length) : -1;
        if (limit >= 0 && (tightest == 0 || limit < *smallest)) {
            *smallest = limit;
            tightest = length;
        }
    }
    return tightest;
}

struct cgroup_memory cgroup_read_memory(const struct cgroup *cgroup)
{
    static const char *const CACHES[][2] = {{"total_active_file ", "total_inactive_file "},
                                            {"active_file ", "inactive_file "}};
    struct cgroup_memory memory = {-1, -1};
    int tightest = find_tightest(cgroup, read_memory_limit, &memory.limit_bytes);
    if (tightest > 0) {
        bool is_version_2 = cgroup->version == 2;
        char text[MAX_FILE_SIZE];
        read_file(cgroup, tightest, is_version_2 ? "memory.current" : "memory.usage_in_bytes",
                  text);
        memory.used_bytes = number_at(text);
        read_file(cgroup, tightest, "memory.stat", text);
        for (int i = 0; i < 2 && memory.used_bytes > 0; i++) {
            int64_t cache = number_named(text, CACHES[is_version_2][i]);
            cache = cache < memory.used_bytes ? cache : memory.used_bytes;
            memory.used_bytes -= cache > 0 ? cache : 0;
        }
    }
    return memory;
}

struct cgroup_cpu cgroup_read_cpu(const struct cgroup *cgroup)
{
    struct cgroup_cpu cpu = {-1, -1, -1, -1};
    int tightest = find_tightest(cgroup, read_quota, &cpu.quota_millicores);
    if (tightest > 0) {
        char text[MAX_FILE_SIZE];
        read_file(cgroup, tightest, "cpu.stat", text);
        cpu.periods = number_named(text, "nr_periods ");
        cpu.throttled_periods = number_named(text, "nr_throttled ");
        int64_t throttled_us = number_named(text, "throttled_usec ");
        cpu.throttled_ns = throttled_us >= 0 && throttled_us <= MAX_SCALED
                               ? throttled_us * NS_PER_MICROSECOND
                               : number_named(text, "throttled_time ");
    }
    return cpu;
}
