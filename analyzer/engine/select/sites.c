#include "analyzer/engine/select/sites.h"

#include "analyzer/engine/select/names.h"
#include "profile/format.h"

#include <string.h>

static const char *const JDK_PACKAGES[] = {"java", "javax", "jdk", "sun", "com.sun"};

/* The agent's hooks and its API. */
static const char *const AGENT_CODE[] = {"jvmprof.bytecode", "jvmprof.frameworks",
                                         "jvmprof.requests", "jvmprof.Profiler"};

/* Where Tomcat and Jetty put the classes that they compile from the user's pages. */
#define JSP_PACKAGE "org.apache.jsp"

static const char *const LIBRARY_PACKAGES[] = {
    "akka",          "ch.qos",      "clojure",          "com.fasterxml", "com.google",
    "com.mysql",     "com.zaxxer",  "groovy",           "io.grpc",       "io.micrometer",
    "io.micronaut",  "io.netty",    "io.opentelemetry", "io.quarkus",    "io.undertow",
    "io.vertx",      "jakarta",     "kotlin",           "kotlinx",       "net.bytebuddy",
    "okhttp3",       "okio",        "org.apache",       "org.codehaus",  "org.eclipse",
    "org.glassfish", "org.h2",      "org.hibernate",    "org.jboss",     "org.junit",
    "org.objectweb", "org.openjdk", "org.postgresql",   "org.slf4j",     "org.springframework",
    "reactor",       "scala",
};

enum {
    ORGANISATION_SEGMENTS = 2
};

static bool is_within_any(const char *name, const char *const *packages, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (name[0] == packages[i][0] && name_is_within(name, packages[i])) {
            return true;
        }
    }
    return false;
}

bool site_is_in_jdk(const char *method)
{
    return is_within_any(method, JDK_PACKAGES, COUNT_OF(JDK_PACKAGES));
}

bool site_is_source_code(const struct model *model, uint32_t frame)
{
    const struct function *function = model_function_of(model, frame);
    return (function->kind == FUNCTION_JAVA || function->kind == FUNCTION_PLAIN) &&
           !strstr(model_text(model, function->name), "$$Lambda");
}

/* "com.acme" for the main class com.acme.shop.Main; "" for a jar or the unnamed package. */
static const char *main_organisation(const struct model *model, struct arena *arena)
{
    const char *main_class = model_fact(model, FACT_JVM_MAIN);
    if (!main_class || name_ends_with(main_class, "jar")) {
        return "";
    }
    main_class = name_of_file(main_class); /* drops a module's name */
    size_t package_length = name_class_length(main_class);
    size_t length = 0;
    for (int dots = 0; length < package_length; length++) {
        if (main_class[length] == '.' && ++dots == ORGANISATION_SEGMENTS) {
            break;
        }
    }
    return arena_format(arena, "%.*s", (int)length, main_class);
}

static enum ownership ownership_of(const struct model *model, uint32_t frame,
                                   const char *organisation)
{
    const char *name = model_jvm_name(model, frame);
    if (!site_is_source_code(model, frame) ||
        is_within_any(name, AGENT_CODE, COUNT_OF(AGENT_CODE))) {
        return OWNED_BY_JVM;
    }
    if (site_is_in_jdk(name)) {
        return OWNED_BY_JDK;
    }
    if (is_within_any(name, LIBRARY_PACKAGES, COUNT_OF(LIBRARY_PACKAGES)) &&
        !name_is_within(name, JSP_PACKAGE)) {
        return OWNED_BY_LIBRARY;
    }
    return name_is_within(name, organisation) ? OWNED_BY_MAIN_CLASS : OWNED_BY_USER;
}

const uint8_t *site_ownerships(const struct model *model, struct arena *arena)
{
    const char *organisation = main_organisation(model, arena);
    uint8_t *ownerships = ARENA_NEW(arena, uint8_t, model->frames.keys.count);
    for (uint32_t frame = 0; ownerships && frame < model->frames.keys.count; frame++) {
        ownerships[frame] = ownership_of(model, frame, organisation);
    }
    return ownerships;
}

uint32_t site_frame(const struct model *model, struct stack stack)
{
    for (size_t i = 0; i < stack.depth; i++) {
        if (site_is_source_code(model, stack.frames[i])) {
            return stack.frames[i];
        }
    }
    return stack.frames[0];
}

uint32_t site_own_frame(struct stack stack, const uint8_t *ownerships)
{
    uint32_t best = stack.frames[0];
    uint8_t best_ownership = ownerships[best];
    for (size_t i = 1; i < stack.depth && best_ownership != OWNED_BY_MAIN_CLASS; i++) {
        uint8_t ownership = ownerships[stack.frames[i]];
        best = ownership > best_ownership ? stack.frames[i] : best;
        best_ownership = ownership > best_ownership ? ownership : best_ownership;
    }
    return best;
}

const char *site_frame_name(const struct model *model, uint32_t frame, struct arena *arena)
{
    const char *method = model_method_name(model, frame);
    uint32_t line = model_frame_at(model, frame)->line;
    if (line & EARLIER_LINE_BIT) {
        return arena_format(arena, "%s:%u" EARLIER_SUFFIX, method, line & ~EARLIER_LINE_BIT);
    }
    return line ? arena_format(arena, "%s:%u", method, line) : method;
}

const char *site_name(const struct view *view, uint32_t stack, struct arena *arena)
{
    return site_frame_name(view->model, site_frame(view->model, view_stack(view, stack)), arena);
}

bool stack_is_incomplete(const struct model *model, uint32_t stack)
{
    struct stack recorded = model_stack_at(model, stack);
    return model_function_of(model, recorded.frames[recorded.depth - 1])->kind == FUNCTION_MARKER;
}
