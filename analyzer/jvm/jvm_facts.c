#include "analyzer/jvm/jvm_facts.h"

#include "analyzer/jvm/perf_data.h"
#include "base/array.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DISABLING_FLAG "+DisableAttachMechanism"
#define DELETED_SUFFIX " (deleted)"
#define DISPATCHER_NAME "Signal Dispatch"
#define DISPATCHER_NAME_FROM_JDK_26 "Signal ..atcher"

enum capability {
    CAPABILITY_UNKNOWN,
    CAPABILITY_ON,
    CAPABILITY_OFF,
    CAPABILITY_NOT_YET, /* the signal thread starts long before the JVM will load agents */
};

/* Copies the path of the first mapped file that has `part` in it. */
static bool find_mapping(const char *maps, const char *part, char out[PATH_MAX])
{
    const char *match = strstr(maps, part);
    if (!match) {
        return false;
    }
    const char *line = memrchr(maps, '\n', (size_t)(match - maps));
    const char *path = strchrnul(line ? line : maps, '/');
    snprintf(out, PATH_MAX, "%.*s", (int)strcspn(path, "\n"), path);
    return true;
}

static void find_agent(const char *maps, struct jvm_facts *facts)
{
    if (find_mapping(maps, "/libjvmprof.so", facts->agent)) {
        char *suffix = strstr(facts->agent, DELETED_SUFFIX);
        facts->is_agent_deleted = suffix != NULL;
        if (suffix) {
            *suffix = '\0';
        }
    }
}

static void copy_counter(const char *data, size_t size, const char *name, char *out,
                         size_t capacity)
{
    const char *text = perf_data_string(data, size, name);
    if (text && *text) {
        snprintf(out, capacity, "%s", text);
    }
}

static enum capability read_counters(const struct process *process, const char *maps,
                                     struct jvm_facts *facts)
{
    char mapped[PATH_MAX];
    char path[PATH_MAX];
    const char *tail =
        find_mapping(maps, "/hsperfdata_", mapped) ? strstr(mapped, "/hsperfdata_") : NULL;
    if (!tail || snprintf(path, sizeof path, "/tmp%s", tail) >= PATH_MAX) {
        return CAPABILITY_UNKNOWN;
    }
    size_t size = 0;
    char *data = process_read_file(process_open_path(process, path, O_RDONLY), &size);
    char capabilities[2] = "";
    copy_counter(data, size, "java.property.java.version", facts->version, sizeof facts->version);
    copy_counter(data, size, "sun.rt.javaCommand", facts->command, sizeof facts->command);
    copy_counter(data, size, "sun.rt.jvmCapabilities", capabilities, sizeof capabilities);
    int64_t started_ms = perf_data_number(data, size, "sun.rt.createVmEndTime");
    free(data);
    return *capabilities == '0'                     ? CAPABILITY_OFF
           : started_ms == 0                        ? CAPABILITY_NOT_YET
           : started_ms > 0 && *capabilities == '1' ? CAPABILITY_ON
                                                    : CAPABILITY_UNKNOWN;
}

/* Reads a /proc file of NUL-separated words as one line. */
static char *read_words(const struct process *process, const char *name)
{
    size_t size = 0;
    char *text = process_read(process, name, &size);
    for (size_t i = 0; i + 1 < size; i++) {
        text[i] = (char)(text[i] ? text[i] : ' ');
    }
    return text;
}

/* What follows java and its options, as the counters would give it; else the whole line. */
static const char *skip_jvm_options(const char *line)
{
    static const char *const with_a_value[] = {
        "-cp ",           "-classpath ",  "--class-path ",  "-p ",          "--module-path ",
        "--add-modules ", "--add-opens ", "--add-exports ", "--add-reads ", "--patch-module ",
    };
    const char *blank = strchr(line, ' ');
    if (!blank || blank - line < 4 || strncmp(blank - 4, "java", 4) != 0) {
        return line;
    }
    while (blank && (blank[1] == '-' || blank[1] == '@')) {
        const char *word = blank + 1;
        for (size_t i = 0; i < COUNT_OF(with_a_value); i++) {
            size_t length = strlen(with_a_value[i]);
            word += strncmp(blank + 1, with_a_value[i], length) == 0 ? length : 0;
        }
        blank = strchr(word, ' ');
    }
    return blank ? blank + 1 : line;
}

static bool options_file_disables(const struct process *process, const char *word)
{
    static const char *const introducers[] = {"@", "-XX:VMOptionsFile=", "-XX:Flags="};
    bool disables = false;
    for (size_t i = 0; i < COUNT_OF(introducers) && !disables; i++) {
        const char *match = strstr(word, introducers[i]);
        if (match && (match == word || match[-1] == '=')) {
            int file = process_open_path(process, match + strlen(introducers[i]), O_RDONLY);
            char *text = process_read_file(file, NULL);
            disables = text && strstr(text, DISABLING_FLAG);
            free(text);
        }
    }
    return disables;
}

/* For a JVM that shares no counters: whether any source of its options has the flag. */
static bool options_disable_attach(const struct process *process)
{
    static const char *const sources[] = {"cmdline", "environ"};
    bool disabled = false;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        char *text = read_words(process, sources[i]);
        for (char *rest = text; rest && !disabled;) {
            const char *word = strsep(&rest, " ");
            disabled = strstr(word, DISABLING_FLAG) || options_file_disables(process, word);
        }
        free(text);
    }
    return disabled;
}

static bool has_signal_dispatcher(const struct process *process)
{
    int folder = openat(process->folder, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *tasks = folder >= 0 ? fdopendir(folder) : NULL;
    bool found = false;
    for (struct dirent *task = NULL; tasks && !found && (task = readdir(tasks));) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "task/%s/comm", task->d_name);
        char *name = process_read(process, path, NULL);
        found = name && (strcmp(name, DISPATCHER_NAME "\n") == 0 ||
                         strcmp(name, DISPATCHER_NAME_FROM_JDK_26 "\n") == 0);
        free(name);
    }
    if (tasks) {
        closedir(tasks);
    }
    return found;
}

void jvm_socket_name(const struct process *process, char out[NAME_MAX])
{
    snprintf(out, NAME_MAX, ".java_pid%d", process->inner_pid);
}

static bool has_socket(const struct process *process)
{
    char name[NAME_MAX];
    jvm_socket_name(process, name);
    int tmp = process_open_path(process, "/tmp", O_DIRECTORY);
    bool found = tmp >= 0 && faccessat(tmp, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    if (tmp >= 0) {
        close(tmp);
    }
    return found;
}

/* A JVM on glibc has musl too, once it has loaded a library that was linked against that. */
static bool runs_on_musl(const char *maps)
{
    return strstr(maps, "/ld-musl-") && !strstr(maps, "/libc.so.6") && !strstr(maps, "/libc-2.");
}

static enum jvm_state examine_hotspot(const struct process *process, const char *maps,
                                      struct jvm_facts *facts)
{
    enum capability capability = read_counters(process, maps, facts);
    facts->is_listening = has_socket(process);
    if (runs_on_musl(maps)) {
        return JVM_ON_MUSL;
    }
    if (capability == CAPABILITY_OFF || (capability == CAPABILITY_UNKNOWN && !facts->is_listening &&
                                         options_disable_attach(process))) {
        return JVM_ATTACH_DISABLED;
    }
    if (process->state == 'T' || process->state == 't') {
        return JVM_STOPPED;
    }
    if (capability == CAPABILITY_NOT_YET) {
        return JVM_DEAF;
    }
    /* The counters are asked first, as early builds of JDK 8 do not name their threads. */
    bool dispatches = capability == CAPABILITY_ON || has_signal_dispatcher(process);
    return facts->is_listening || (process->catches_quit && dispatches) ? JVM_ATTACHABLE : JVM_DEAF;
}

void jvm_facts_read(const struct process *process, struct jvm_facts *facts)
{
    *facts = (struct jvm_facts){.state = JVM_ABSENT};
    char *command_line = read_words(process, "cmdline");
    snprintf(facts->command, sizeof facts->command, "%s",
             command_line ? skip_jvm_options(command_line) : "");
    free(command_line);
    char *maps = process_read(process, "maps", NULL);
    if (!maps) {
        facts->state = JVM_UNREADABLE;
    } else if (strstr(maps, "/libj9vm")) {
        facts->state = JVM_NOT_HOTSPOT;
    } else if (strstr(maps, "/libjvm.so")) {
        facts->state = examine_hotspot(process, maps, facts);
        find_agent(maps, facts);
    }
    free(maps);
}

const char *jvm_state_obstacle(enum jvm_state state)
{
    static const char *const obstacles[] = {
        [JVM_ATTACHABLE] = NULL,
        [JVM_ABSENT] = "is not a JVM; 'jvmprof ps' lists those",
        [JVM_UNREADABLE] = "belongs to another user; run jvmprof as that user or as root",
        [JVM_NOT_HOTSPOT] = "is an OpenJ9 JVM, and only HotSpot is supported",
        [JVM_ON_MUSL] = "runs on musl, as in Alpine Linux; the agent needs an image with glibc",
        [JVM_ATTACH_DISABLED] = "runs with -XX:+DisableAttachMechanism",
        [JVM_STOPPED] = "is stopped; continue it first",
        [JVM_DEAF] = "does not listen: it is still starting, or has -Xrs and lost its socket",
    };
    return obstacles[state];
}
