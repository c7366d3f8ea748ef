/* The CPU quota of the process's cgroup, of version 1 or 2, and how much it has been throttled. */
#ifndef AGENT_CORE_CGROUP_H
#define AGENT_CORE_CGROUP_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct cgroup {
    int version; /* 0 if there is no cgroup with a CPU controller */
    char folder[PATH_MAX];
    int mount_length; /* of the part of `folder` above which nothing can be seen */
};

/* A number that is not known is -1. All but the quota only ever rise. */
struct cgroup_cpu {
    int64_t quota_millicores; /* -1 also if there is no quota */
    int64_t periods;          /* in which anything ran */
    int64_t throttled_periods;
    int64_t throttled_ns; /* summed over the processors */
};

/* Finds the cgroup from the files `cgroup` and `mountinfo` in a folder such as /proc/self. */
void cgroup_find(struct cgroup *cgroup, const char *process_folder);

/* Reads the cgroup, or the one above it, that has the smallest quota. */
struct cgroup_cpu cgroup_read_cpu(const struct cgroup *cgroup);

#endif
