/* Turns captured frames into locations of the recording. Like the dictionary, it is a cache. */
#ifndef AGENT_WRITER_SYMBOLIZER_H
#define AGENT_WRITER_SYMBOLIZER_H

#include <jni.h>

#include "agent/core/handler/frames.h"
#include "agent/writer/code_reader.h"
#include "agent/writer/dictionary.h"
#include "agent/writer/frame_symbols.h"

/* What a thread that is stopped in a method is doing. */
enum wait_kind {
    WAIT_NONE,
    WAIT_WAITING,
    WAIT_PARKED,
    WAIT_SLEEPING,
};

struct symbolizer {
    JNIEnv *env;
    struct dictionary *dictionary;
    struct frame_symbols frames;
    struct table methods;
    struct code_reader code_reader;
};

struct symbol symbolizer_frame(struct symbolizer *symbolizer, struct frame frame);

void symbolizer_forget(struct symbolizer *symbolizer);

size_t symbolizer_memory_bytes(const struct symbolizer *symbolizer);

/* Without its brackets. */
const char *marker_name(enum marker marker);

#endif
