#include "analyzer/engine/select/jvm_threads.h"

#include <string.h>

/* No longer than the 15 letters that the kernel keeps of a name. */
static const struct {
    const char *prefix;
    enum thread_role role;
} PREFIXES[] = {
    {"C1 CompilerThre", THREAD_COMPILER},
    {"C2 CompilerThre", THREAD_COMPILER},
    {"CompilerThread", THREAD_COMPILER},
    {"JVMCI", THREAD_COMPILER},
    {"GC ", THREAD_COLLECTOR},
    {"G1 ", THREAD_COLLECTOR},
    {"ParGC ", THREAD_COLLECTOR},
    {"CMS ", THREAD_COLLECTOR},
    {"Shenandoah ", THREAD_COLLECTOR},
    {"ZWorker", THREAD_COLLECTOR},
    {"ZDriver", THREAD_COLLECTOR},
    {"ZDirector", THREAD_COLLECTOR},
    {"ZStat", THREAD_COLLECTOR},
    {"ZUn", THREAD_COLLECTOR},
    {"XWorker", THREAD_COLLECTOR},
    {"XDriver", THREAD_COLLECTOR},
    {"XDirector", THREAD_COLLECTOR},
    {"XStat", THREAD_COLLECTOR},
    {"XUn", THREAD_COLLECTOR},
    {"RuntimeWorker", THREAD_OTHER_JVM},
    {"VM ", THREAD_OTHER_JVM},
    {"Service Thread", THREAD_OTHER_JVM},
    {"Monitor Deflati", THREAD_OTHER_JVM},
    {"Sweeper thread", THREAD_OTHER_JVM},
    {"StringDedup", THREAD_OTHER_JVM},
    {"StrDedup", THREAD_OTHER_JVM},
    {"jvmprof ", THREAD_AGENT},
    /* From JDK 26, the JVM cuts the middle out of a longer name. */
    {"C1 Comp..", THREAD_COMPILER},
    {"C2 Comp..", THREAD_COMPILER},
    {"Shenand..", THREAD_COLLECTOR},
    {"Monitor..", THREAD_OTHER_JVM},
    {"StringD..", THREAD_OTHER_JVM},
};

static enum thread_role role_of(const struct model *model, const struct thread *thread)
{
    const char *name = model_text(model, thread->name);
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        /* Flight Recorder counts compiler threads among the Java threads. */
        if ((!thread->is_java || PREFIXES[i].role == THREAD_COMPILER) &&
            strncmp(name, PREFIXES[i].prefix, strlen(PREFIXES[i].prefix)) == 0) {
            return PREFIXES[i].role;
        }
    }
    return THREAD_APPLICATION;
}

const uint8_t *thread_roles(const struct model *model, struct arena *arena)
{
    uint8_t *roles = ARENA_NEW(arena, uint8_t, model->threads.count);
    for (size_t id = 0; roles && id < model->threads.count; id++) {
        roles[id] = role_of(model, &model->threads.items[id]);
    }
    return roles;
}

struct view view_of_application(const struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    struct view application = *view;
    const uint8_t *roles = thread_roles(model, arena);
    bool *keeps = roles ? ARENA_NEW(arena, bool, model->contexts.keys.count) : NULL;
    for (uint32_t id = 0; keeps && id < model->contexts.keys.count; id++) {
        keeps[id] = view->keeps_context[id] &&
                    roles[model_context_at(model, id)->thread] == THREAD_APPLICATION;
    }
    application.keeps_context = keeps ? keeps : view->keeps_context;
    return application;
}
