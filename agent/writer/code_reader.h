/* Asks the JVM for a method's bytecode and its class's constants, and fingerprints them. */
#ifndef AGENT_WRITER_CODE_READER_H
#define AGENT_WRITER_CODE_READER_H

#include <jni.h>

#include "agent/writer/fingerprint.h"
#include "agent/writer/table.h"

/* Starts as all zeroes, but for its limit. */
struct code_reader {
    /* Where constants cannot be read in place: those of recent classes, hashed, by their signature.
     * They are kept because JVMTI rebuilds a whole pool for each question. */
    struct table pools;
    size_t limit_bytes; /* which the latest pool may pass */
    struct account account;
};

struct java_method {
    jmethodID id;
    jclass class; /* neither hidden nor VM-anonymous: JVMTI may not survive their patched pools */
    const char *class_signature;
    const struct line *lines;
    size_t line_count;
};

/* The caller releases the result on the reader's account. */
struct fingerprint code_reader_read(struct code_reader *reader, JNIEnv *env,
                                    const struct java_method *method);

void code_reader_clear(struct code_reader *reader, JNIEnv *env);

#endif
