#include "agent/requests/embedded.h"

/* agent/requests/java.cmake defines the paths. */
EMBED(embedded_token_class, AGENT_CLASSES "/java/lang/JvmprofToken.class");
EMBED(embedded_hooks_class, AGENT_CLASSES "/java/lang/JvmprofHooks.class");
EMBED(embedded_loader_class, AGENT_CLASSES "/java/lang/JvmprofLoader.class");
EMBED(embedded_agent_jar, AGENT_JAR);
EMBED(embedded_asm_jar, ASM_JAR);
