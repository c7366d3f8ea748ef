/* Files that the build puts into the library, so that the agent is one file. */
#ifndef AGENT_CORE_EMBEDDED_FILE_H
#define AGENT_CORE_EMBEDDED_FILE_H

#include <jni.h>

struct embedded_file {
    const jbyte *start;
    const jbyte *end;
};

/* Defines the constant `name`, with the content of the file at `path`. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name "_start:\n.incbin \"" path "\"\n" #name "_end:\n"       \
            ".popsection");                                                                        \
    extern const jbyte name##_start[] __attribute__((visibility("hidden")));                       \
    extern const jbyte name##_end[] __attribute__((visibility("hidden")));                         \
    const struct embedded_file name = {name##_start, name##_end}

#endif
