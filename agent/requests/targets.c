#include "agent/requests/targets.h"

#include <stdatomic.h>
#include <string.h>

#define ROW(part, ending, framework)                                                               \
    {                                                                                              \
        part, ending, sizeof(ending) - 1, framework                                                \
    }

/* A name must have the part, and end so. Shading and Jetty's versions vary what is around them. */
static const struct {
    const char *part;
    const char *ending;
    size_t ending_length;
    const char *framework;
} targets[] = {
    ROW("", "/servlet/http/HttpServlet", "Servlets"),
    ROW("", "/catalina/core/ApplicationFilterChain", "Servlets"),
    ROW("/jetty/", "/HandlerWrapper", "Servlets"),
    ROW("/jetty/", "/servlet/ServletHandler$Chain", "Servlets"),
    ROW("/jetty/", "/servlet/ServletHolder", "Servlets"),
    ROW("springframework/", "/web/servlet/DispatcherServlet", "SpringMvc"),
    ROW("", "com/sun/net/httpserver/Filter$Chain", "JdkHttpServer"),
    ROW("", "sun/net/httpserver/ExchangeImpl", "JdkHttpServer"),
    ROW("", "sun/net/httpserver/ServerImpl", "JdkHttpServer"),
    ROW("netty", "/channel/AbstractChannelHandlerContext", "Netty"),
    ROW("netty", "/channel/DefaultChannelPipeline$HeadContext", "Netty"),
    ROW("netty", "/handler/codec/http/HttpObjectEncoder", "Netty"),
    ROW("grpc", "/internal/ServerImpl$ServerTransportListenerImpl", "Grpc"),
    ROW("grpc", "/internal/ServerImpl$JumpToApplicationThreadServerStreamListener", "Grpc"),
    ROW("grpc", "/internal/ServerCallImpl", "Grpc"),
    ROW("grpc", "/internal/ServerCallImpl$ServerStreamListenerImpl", "Grpc"),
    ROW("grpc", "/internal/AbstractServerStream", "Grpc"),
    ROW("", "jvmprof/Profiler$Scope", "Api"),
};

static const char *const off_limits[] = {
    "java/lang/",
    "java/util/Arrays",
    "java/util/Objects",
    "java/util/concurrent/ConcurrentHashMap",
    "java/util/concurrent/atomic/",
    "java/util/concurrent/locks/",
    "jdk/internal/",
    "sun/misc/",
    "sun/reflect/",
    "jvmprof/",
};

static atomic_bool follows_virtual_threads;

void targets_follow_virtual_threads(bool is_on)
{
    atomic_store(&follows_virtual_threads, is_on);
}

const char *target_framework(const char *class_name)
{
    if (follows_virtual_threads && strcmp(class_name, "java/lang/VirtualThread") == 0) {
        return "VirtualThreads";
    }
    size_t length = strlen(class_name);
    for (size_t i = 0; i < sizeof targets / sizeof targets[0]; i++) {
        size_t ending_length = targets[i].ending_length;
        if (length >= ending_length &&
            memcmp(class_name + length - ending_length, targets[i].ending, ending_length) == 0 &&
            strstr(class_name, targets[i].part) != NULL) {
            return targets[i].framework;
        }
    }
    return NULL;
}

bool target_is_traced(const char *class_name, const char *trace)
{
    for (; *class_name != '\0'; class_name++, trace++) {
        bool is_separator = *class_name == '/' || *class_name == '$';
        if (*trace != *class_name && !(is_separator && *trace == '.')) {
            return false;
        }
    }
    return *trace == '.' && strchr(trace + 1, '.') == NULL;
}

bool target_is_off_limits(const char *class_name)
{
    for (size_t i = 0; i < sizeof off_limits / sizeof off_limits[0]; i++) {
        if (strncmp(class_name, off_limits[i], strlen(off_limits[i])) == 0) {
            return true;
        }
    }
    return false;
}
