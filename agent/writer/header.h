#ifndef AGENT_WRITER_HEADER_H
#define AGENT_WRITER_HEADER_H

#include "agent/writer/recording.h"

/* What tells one file from the others of a run, and one run from others. */
struct file_identity {
    int64_t epoch_ns;
    uint64_t recording_id;
    int64_t sequence;
    bool is_attached;
};

/* Adds what a file states once: its sample types, its time, its format version and its facts. */
void header_write(struct recording *recording, const struct file_identity *identity);

/* Adds what a JVM that is still starting cannot tell. For the first second of a file. */
void header_write_late_facts(struct recording *recording);

#endif
