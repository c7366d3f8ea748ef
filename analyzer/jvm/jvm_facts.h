/* What can be learnt of a JVM from outside, without touching it. */
#ifndef ANALYZER_JVM_JVM_FACTS_H
#define ANALYZER_JVM_JVM_FACTS_H

#include "analyzer/jvm/process.h"

#include <limits.h>

enum jvm_state {
    JVM_ATTACHABLE,
    JVM_ABSENT,     /* the process is no JVM */
    JVM_UNREADABLE, /* another user's process */
    JVM_NOT_HOTSPOT,
    JVM_ON_MUSL,
    JVM_ATTACH_DISABLED,
    JVM_STOPPED,
    JVM_DEAF, /* SIGQUIT would kill it, or reach something that is not the JVM */
};

struct jvm_facts {
    enum jvm_state state;
    bool is_listening;    /* there is a file where its attach socket belongs */
    char version[64];     /* or empty */
    char command[256];    /* the main class or jar with its arguments, else the command line */
    char agent[PATH_MAX]; /* the path of our agent if it is loaded there, or empty */
    bool is_agent_deleted;
};

void jvm_facts_read(const struct process *process, struct jvm_facts *facts);

/* Why one cannot attach, to follow "process 123 "; NULL for JVM_ATTACHABLE. */
const char *jvm_state_obstacle(enum jvm_state state);

/* The name of the attach socket, in the process's /tmp. */
void jvm_socket_name(const struct process *process, char out[NAME_MAX]);

#endif
