/* The inside of an attach_target, for this folder. */
#ifndef ANALYZER_JVM_TARGET_H
#define ANALYZER_JVM_TARGET_H

#include "analyzer/jvm/jvm_facts.h"

struct attach_target {
    struct process process;
    struct jvm_facts facts;
    int tmp;     /* the JVM's /tmp */
    int scratch; /* or -1 before its first use */
    char scratch_name[NAME_MAX];
};

/*
 * Opens a folder in `parent` that only the JVM's user can write to, and makes it if it is missing.
 * Call it with borrowed rights. Returns -1 with errno on failure.
 */
int target_private_folder(const struct attach_target *target, int parent, const char *name);

void target_remove_scratch(struct attach_target *target);

#endif
