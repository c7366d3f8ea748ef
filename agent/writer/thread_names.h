#ifndef AGENT_WRITER_THREAD_NAMES_H
#define AGENT_WRITER_THREAD_NAMES_H

#include "agent/threads/handler/thread_slot.h"

#define THREAD_NAME_SIZE 256

/* Writes the thread's present name. Returns false, and leaves `name`, if it cannot be had. */
bool thread_name_read(char name[THREAD_NAME_SIZE], JNIEnv *env, const struct thread_slot *slot);

/* Names one of JDK 8's own threads, which the kernel knows only as "java", by its stack. */
bool thread_name_infer(char name[THREAD_NAME_SIZE], const struct frame *frames, int depth);

#endif
