#include "agent/requests/embedded.h"

/* agent/requests/java.cmake defines the paths. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name "_start:\n.incbin \"" path "\"\n" #name "_end:\n"       \
            ".popsection");                                                                        \
    extern const jbyte name##_start[] __attribute__((visibility("hidden")));                       \
    extern const jbyte name##_end[] __attribute__((visibility("hidden")));                         \
    const struct embedded_file name = {name##_start, name##_end}

EMBED(embedded_token_class, AGENT_CLASSES "/java/lang/JvmprofToken.class");
EMBED(embedded_hooks_class, AGENT_CLASSES "/java/lang/JvmprofHooks.class");
EMBED(embedded_loader_class, AGENT_CLASSES "/java/lang/JvmprofLoader.class");
EMBED(embedded_agent_jar, AGENT_JAR);
EMBED(embedded_asm_jar, ASM_JAR);
