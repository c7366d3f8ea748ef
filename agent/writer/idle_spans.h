/*
 * Writes the wall time of threads that had one stack and state for a whole batch, and served no
 * request. There may be thousands. So each Sample is joined from two parts that are packed only
 * once: the fields of its thread, and those that all threads with its stack and state share.
 */
#ifndef AGENT_WRITER_IDLE_SPANS_H
#define AGENT_WRITER_IDLE_SPANS_H

#include "agent/writer/recording.h"

/* A label and a thread id, with three numbers of 32 bits between them. */
#define MAX_THREAD_FIELDS_SIZE 23

struct idle_thread {
    struct idle_thread *next;
    uint8_t size;
    uint8_t fields[MAX_THREAD_FIELDS_SIZE];
};

/* Starts as all zeroes. */
struct idle_spans {
    struct table groups;
    struct account account;
};

/* Call it whenever the thread gets a new id or name in the file. */
void idle_thread_encode(struct idle_thread *thread, const struct dictionary *dictionary,
                        uint32_t id, uint32_t name_string);

/* All three must last until idle_spans_write. States are told apart by their addresses. */
void idle_spans_add(struct idle_spans *spans, struct idle_thread *thread, struct stack *stack,
                    const char *state);

/* Moves the spans into the batch, whose event times must count from `start_ns`. */
void idle_spans_write(struct idle_spans *spans, struct recording *recording, int64_t start_ns,
                      int64_t end_ns);

void idle_spans_clear(struct idle_spans *spans);

#endif
