/* Tells the JVM's own threads from the application's, by the names that HotSpot gives them. */
#ifndef ANALYZER_ENGINE_SELECT_JVM_THREADS_H
#define ANALYZER_ENGINE_SELECT_JVM_THREADS_H

#include "analyzer/engine/select/view.h"

enum thread_role {
    THREAD_APPLICATION,
    THREAD_COMPILER,
    THREAD_COLLECTOR,
    THREAD_OTHER_JVM,
    THREAD_AGENT,
    THREAD_ROLE_COUNT,
};

/* The role of each thread, by id, in the arena; NULL if memory ran out. */
const uint8_t *thread_roles(const struct model *model, struct arena *arena);

/* The view without the JVM's own threads. If memory runs out, the arena fails. */
struct view view_of_application(const struct view *view, struct arena *arena);

#endif
