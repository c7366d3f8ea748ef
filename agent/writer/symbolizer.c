#include "agent/writer/symbolizer.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/stub_names.h"
#include "agent/native/native.h"
#include "agent/writer/class_origin.h"
#include "profile/java_names.h"
#include "profile/kotlin_lines.h"

#define LOCAL_REFERENCES 32
#define STUB_MAPPING "JVM stubs"

/* `function.id` is 0 for a method that was unloaded before it could be named. */
struct method {
    struct function function;
    enum wait_kind wait;
    int line_count;
    struct line lines[];
};

static const char *const marker_names[MARKER_COUNT] = {
    [MARKER_TRUNCATED] = "truncated",
    [MARKER_BROKEN] = "broken stack",
    [MARKER_FAULT] = "fault in walk",
    [MARKER_DEOPTIMIZING] = "deoptimizing",
    [MARKER_IN_GC] = "stopped by GC",
    [MARKER_UNKNOWN_NATIVE] = "unknown native code",
    [MARKER_FRAMES_ON_HEAP] = "frames on the heap",
    [MARKER_NO_METHOD_ID] = "method without id",
    [MARKER_UNLOADED] = "unloaded code",
    [MARKER_SAMPLER_BUSY] = "sampler busy",
    [MARKER_BUFFER_FULL] = "buffer full",
    [MARKER_MEMORY_LIMIT] = "memory limit",
    [MARKER_WRITE_FAILED] = "write failed",
    [MARKER_SMALL_STACK] = "no room for a signal",
    [MARKER_SIGNAL_BLOCKED] = "signal blocked",
    [MARKER_BEFORE_SAMPLING] = "before sampling",
    [MARKER_AFTER_SAMPLING] = "after sampling",
    [MARKER_TOO_SHORT] = "too short to sample",
};

const char *marker_name(enum marker marker)
{
    return marker_names[marker];
}

/* By prefix, as the native methods have become wait0, sleep0 and sleepNanos0. */
static enum wait_kind wait_kind_of(const char *method)
{
    static const struct {
        const char *prefix;
        enum wait_kind kind;
    } waits[] = {
        {"java.lang.Object.wait", WAIT_WAITING},
        {"java.lang.ref.Reference.waitFor", WAIT_WAITING},
        {"java.lang.VirtualThread.takeVirtualThreadListToUnblock", WAIT_WAITING},
        {"jdk.internal.misc.Unsafe.park", WAIT_PARKED},
        {"sun.misc.Unsafe.park", WAIT_PARKED},
        {"java.lang.Thread.sleep", WAIT_SLEEPING},
    };
    for (size_t i = 0; i < sizeof waits / sizeof waits[0]; i++) {
        if (strncmp(method, waits[i].prefix, strlen(waits[i].prefix)) == 0) {
            return waits[i].kind;
        }
    }
    return WAIT_NONE;
}

static uint32_t first_line(const struct method *method)
{
    int32_t first = 0;
    for (int i = 0; i < method->line_count; i++) {
        first = i == 0 || method->lines[i].number < first ? method->lines[i].number : first;
    }
    return (uint32_t)first;
}

static void name_method(struct symbolizer *symbolizer, struct method *method, jmethodID id,
                        jclass class)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    char *signature = NULL;
    char *name = NULL;
    char *descriptor = NULL;
    char *file = NULL;
    (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL);
    (*jvmti)->GetMethodName(jvmti, id, &name, &descriptor, NULL);
    (*jvmti)->GetSourceFileName(jvmti, class, &file);
    if (signature != NULL && name != NULL) {
        struct dictionary *dictionary = symbolizer->dictionary;
        char text[PATH_MAX];
        size_t length = java_class_name(text, NAME_SIZE, signature, strlen(signature));
        /* A class that was made at run time has lost the part of its name that varies. */
        bool is_generated = length + strlen("L;") < strlen(signature);
        snprintf(text + length, sizeof text - length, ".%s", name);
        method->wait = wait_kind_of(text);
        struct function_key key = {.name = dictionary_string(dictionary, text),
                                   .kind = PPROF__FUNCTION_KIND__FUNCTION_KIND_JAVA};
        key.file = file != NULL ? dictionary_string(dictionary, file) : 0;
        key.signature = descriptor != NULL ? dictionary_string(dictionary, descriptor) : 0;
        key.first_line = first_line(method);
        class_origin(text, sizeof text, symbolizer->env, class, signature);
        key.mapping = text[0] != '\0' ? dictionary_mapping(dictionary, text, "") : 0;
        struct code_reader *reader = &symbolizer->code_reader;
        struct java_method java = {id, class, signature, method->lines, (size_t)method->line_count};
        struct fingerprint fingerprint = is_generated || method->line_count == 0
                                             ? (struct fingerprint){0}
                                             : code_reader_read(reader, symbolizer->env, &java);
        method->function = dictionary_java_function(dictionary, key, &fingerprint);
        fingerprint_release(&fingerprint, &reader->account);
    }
    jvm_free(signature);
    jvm_free(name);
    jvm_free(descriptor);
    jvm_free(file);
}

/* Inlined code whose call is not known counts for the line before it. The JVM keeps source maps
 * only for an agent that was there at launch. */
static void map_kotlin_lines(struct method *method, jclass class)
{
    char *source_map = NULL;
    if ((*jvm.jvmti)->GetSourceDebugExtension(jvm.jvmti, class, &source_map) != JVMTI_ERROR_NONE) {
        return;
    }
    for (int i = 0; i < method->line_count; i++) {
        int32_t line = kotlin_source_line(source_map, method->lines[i].number);
        if (line > 0 || i > 0) {
            method->lines[i].number = line > 0 ? line : method->lines[i - 1].number;
        }
    }
    jvm_free(source_map);
}

/* The reference to the class keeps it loaded while it is being read. */
static struct method *read_method(struct symbolizer *symbolizer, jmethodID id)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    jclass class = NULL;
    jint count = 0;
    jvmtiLineNumberEntry *entries = NULL;
    bool is_alive = hotspot_method_is_alive(id) &&
                    (*jvmti)->GetMethodDeclaringClass(jvmti, id, &class) == JVMTI_ERROR_NONE;
    if (!is_alive ||
        (*jvmti)->GetLineNumberTable(jvmti, id, &count, &entries) != JVMTI_ERROR_NONE) {
        count = 0;
    }
    struct method *method = table_get(&symbolizer->methods, &id, sizeof(jmethodID),
                                      sizeof *method + (size_t)count * sizeof(struct line));
    method->line_count = count;
    for (jint i = 0; i < count; i++) {
        method->lines[i] =
            (struct line){(int32_t)entries[i].start_location, entries[i].line_number};
    }
    jvm_free(entries);
    if (is_alive) {
        map_kotlin_lines(method, class);
        name_method(symbolizer, method, id, class);
    }
    return method;
}

/* The table is not sorted. Code before the first bytecode gets the first line. */
static int line_at(const struct method *method, int32_t bci)
{
    struct line best = {-1, 0};
    for (int i = 0; i < method->line_count; i++) {
        struct line line = method->lines[i];
        if (line.first_bci <= (bci < 0 ? 0 : bci) && line.first_bci > best.first_bci) {
            best = line;
        }
    }
    return best.number;
}

static struct symbol marker_symbol(struct symbolizer *symbolizer, enum marker marker)
{
    char name[64];
    snprintf(name, sizeof name, "[%s]", marker_name(marker));
    return (struct symbol){
        .location = dictionary_label_frame(symbolizer->dictionary, name,
                                           PPROF__FUNCTION_KIND__FUNCTION_KIND_MARKER),
        .marker = (uint8_t)marker,
    };
}

static struct symbol java_symbol(struct symbolizer *symbolizer, struct frame frame)
{
    jmethodID id = (jmethodID)frame.id;
    struct method *method = table_find(&symbolizer->methods, &id, sizeof(jmethodID));
    if (method == NULL) {
        JNIEnv *env = symbolizer->env;
        (*env)->PushLocalFrame(env, LOCAL_REFERENCES);
        method = read_method(symbolizer, id);
        (*env)->PopLocalFrame(env, NULL);
    }
    if (method->function.id == 0) {
        return marker_symbol(symbolizer, MARKER_UNLOADED);
    }
    int line = line_at(method, frame.detail);
    return (struct symbol){
        .location = dictionary_location(symbolizer->dictionary, method->function, line),
        .wait = (uint8_t)method->wait,
    };
}

static struct symbol code_symbol(struct dictionary *dictionary, const char *name,
                                 Pprof__FunctionKind kind, uint32_t mapping)
{
    struct function_key key = {
        .name = dictionary_string(dictionary, name), .mapping = mapping, .kind = kind};
    return (struct symbol){
        .location = dictionary_location(dictionary, dictionary_function(dictionary, key), 0)};
}

/* Code that has no symbol is named after its library. */
static struct symbol native_symbol(struct symbolizer *symbolizer, struct frame frame)
{
    struct native_frame native;
    if (!native_frame_describe((uint32_t)frame.detail, frame.id, &native)) {
        return marker_symbol(symbolizer, MARKER_UNLOADED);
    }
    const char *name = native.function != NULL ? native.function : basename(native.path);
    return code_symbol(symbolizer->dictionary, name, PPROF__FUNCTION_KIND__FUNCTION_KIND_NATIVE,
                       dictionary_mapping(symbolizer->dictionary, native.path, native.build_id));
}

static struct symbol stub_symbol(struct symbolizer *symbolizer, struct frame frame)
{
    char name[STUB_NAME_SIZE] = "no Java frames";
    if (frame.id == STUB_CLASS_INITIALIZATION) {
        snprintf(name, sizeof name, "waiting for class initialization");
    } else if (frame.id == STUB_NOT_STARTED) {
        snprintf(name, sizeof name, "waiting to start");
    } else if (frame.id != STUB_NO_JAVA_FRAMES) {
        stub_name(name, jvm.jvmti, frame.id);
    }
    return code_symbol(symbolizer->dictionary, name, PPROF__FUNCTION_KIND__FUNCTION_KIND_STUB,
                       dictionary_mapping(symbolizer->dictionary, STUB_MAPPING, ""));
}

static struct symbol find_symbol(struct symbolizer *symbolizer, struct frame frame)
{
    switch (frame.kind) {
    case FRAME_JAVA:
        return java_symbol(symbolizer, frame);
    case FRAME_NATIVE:
        return native_symbol(symbolizer, frame);
    case FRAME_STUB:
        return stub_symbol(symbolizer, frame);
    default:
        return marker_symbol(symbolizer, (enum marker)frame.detail);
    }
}

struct symbol symbolizer_frame(struct symbolizer *symbolizer, struct frame frame)
{
    struct symbol symbol = frame_symbols_find(&symbolizer->frames, frame);
    if (symbol.location == 0) {
        symbol = find_symbol(symbolizer, frame);
        frame_symbols_add(&symbolizer->frames, frame, symbol);
    }
    return symbol;
}

void symbolizer_forget(struct symbolizer *symbolizer)
{
    frame_symbols_clear(&symbolizer->frames);
    table_clear(&symbolizer->methods);
    code_reader_clear(&symbolizer->code_reader, symbolizer->env);
}

size_t symbolizer_memory_bytes(const struct symbolizer *symbolizer)
{
    const struct code_reader *reader = &symbolizer->code_reader;
    return symbolizer->frames.account.bytes + symbolizer->methods.account.bytes +
           reader->pools.account.bytes + reader->account.bytes;
}
