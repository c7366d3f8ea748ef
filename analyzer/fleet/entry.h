/* What is known of one file of a folder. */
#ifndef ANALYZER_FLEET_ENTRY_H
#define ANALYZER_FLEET_ENTRY_H

#include "analyzer/fleet/tags.h"

/* Its strings live in an arena. */
struct entry {
    const char *path;
    int64_t device;
    int64_t inode;
    int64_t size_bytes;
    int64_t modified_ns;

    int64_t id; /* in the cache; 0 if it is not there */
    struct bytes tags;
    const char *recording; /* shared by the files of one JVM run; "" for another tool's file */
    int64_t sequence;
    struct span span;     /* its end is 0 while it is unknown */
    bool is_summarized;   /* the whole file has been read */
    const char *warnings; /* of that reading, each ended by a newline */
};

/* Reads only enough to learn the file's tags and start time: the first batch of a recording, or all
 * of another file. Returns a model, which the caller destroys, or NULL with the cause. */
struct model *entry_identify(struct entry *entry, struct arena *arena, struct error *error);

/* As entry_identify, but always reads the whole file. */
struct model *entry_read(struct entry *entry, struct arena *arena, struct error *error);

/* From the first start to the last known end. */
struct span entries_extent(const struct entry *entries, size_t count);

#endif
