/* The limits of the process's cgroup, of version 1 or 2, and how near it comes to them. */
#ifndef AGENT_CORE_CGROUP_H
#define AGENT_CORE_CGROUP_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct cgroup {
    const char *controller;
    int version; /* 0 if there is no cgroup with that controller */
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

/* Both are -1 if there is no limit. */
struct cgroup_memory {
    int64_t limit_bytes;
    int64_t used_bytes; /* without the cache of files, which the kernel can take back */
};

/*
 * Finds the cgroup of a controller, "cpu" or "memory", from the files `cgroup` and `mountinfo` in a
 * folder such as /proc/self.
 */
void cgroup_find(struct cgroup *cgroup, const char *controller, const char *process_folder);

/* Reads the cgroup, or the one above it, that has the smallest quota. */
struct cgroup_cpu cgroup_read_cpu(const struct cgroup *cgroup);

/* Reads the cgroup, or the one above it, that has the smallest limit. */
struct cgroup_memory cgroup_read_memory(const struct cgroup *cgroup);

#endif
