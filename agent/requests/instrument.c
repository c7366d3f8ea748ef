#include "agent/requests/instrument.h"

#include <stdatomic.h>
#include <string.h>

#include "agent/core/log.h"
#include "agent/hotspot/jvm.h"
#include "agent/requests/bridge.h"
#include "agent/requests/hooked.h"
#include "agent/requests/names.h"
#include "agent/requests/retransform.h"
#include "agent/requests/tally.h"
#include "agent/requests/targets.h"

/* A name's sums, its text, and the text of a set of labels get this share of `memlimit`. */
#define SHARE_OF_NAMES 16
#define BYTES_PER_NAME (sizeof(struct tally) + 3 * (size_t)REQUEST_NAME_SIZE)

/* What has become of a trace= option. It only rises. */
enum trace_state {
    TRACE_CLASS_UNSEEN,
    TRACE_WARNED_OF,
    TRACE_MATCHED,
};

static const struct options *_Atomic active_options;
static _Atomic int trace_states[OPTIONS_MAX_TRACES];

/* Fills in what is wanted of a class, and each trace's index in the options. False if nothing. */
static bool plan(const struct options *options, struct transformation *wanted, int *trace_indexes)
{
    const char *name = wanted->class_name;
    wanted->framework = target_framework(name);
    wanted->trace_count = 0;
    for (int i = 0; i < options->trace_count; i++) {
        if (!target_is_traced(name, options->traces[i])) {
            continue;
        }
        if (target_is_off_limits(name)) {
            atomic_store(&trace_states[i], TRACE_WARNED_OF);
            log_each_warning("trace=%s is ignored, as the agent itself uses that class",
                             options->traces[i]);
        } else {
            trace_indexes[wanted->trace_count] = i;
            wanted->traces[wanted->trace_count++] = options->traces[i];
        }
    }
    return wanted->framework != NULL || wanted->trace_count > 0;
}

static void note_traces(const struct transformation *done, const int *trace_indexes)
{
    for (int i = 0; i < done->trace_count; i++) {
        _Atomic int *state = &trace_states[trace_indexes[i]];
        if (done->has_matched[i]) {
            atomic_store(state, TRACE_MATCHED);
        } else if (atomic_compare_exchange_strong(state, &(int){TRACE_CLASS_UNSEEN},
                                                  TRACE_WARNED_OF)) {
            log_each_warning("trace=%s matched nothing: %s", done->traces[i],
                             done->failure[0] != '\0'
                                 ? "its class could not be changed"
                                 : "the class has no method of that name with code of its own");
        }
    }
}

static void JNICALL on_class_file(jvmtiEnv *jvmti, JNIEnv *env, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *class_file, jint *new_size,
                                  unsigned char **new_class_file)
{
    (void)redefined, (void)loader, (void)domain;
    const struct options *options = atomic_load(&active_options);
    struct transformation wanted = {
        .class_name = name, .class_file = class_file, .class_file_size = size};
    int trace_indexes[OPTIONS_MAX_TRACES];
    if (options == NULL || name == NULL || !plan(options, &wanted, trace_indexes)) {
        return;
    }
    if (!bridge_transform(env, &wanted)) {
        retransform_report_unchanged(name, wanted.failure);
    } else if (wanted.changed != NULL) {
        jsize changed_size = (*env)->GetArrayLength(env, wanted.changed);
        if ((*jvmti)->Allocate(jvmti, changed_size, new_class_file) == JVMTI_ERROR_NONE) {
            (*env)->GetByteArrayRegion(env, wanted.changed, 0, changed_size,
                                       (jbyte *)*new_class_file);
            *new_size = changed_size;
        }
    }
    note_traces(&wanted, trace_indexes);
}

enum need {
    NEEDS_NO_HOOKS,
    HAS_ITS_HOOKS,
    NEEDS_HOOKS,
};

/* A traced class is always changed anew, as each recording names its own methods. */
static enum need need_of(JNIEnv *env, const struct options *options, jclass class)
{
    char *signature = NULL;
    struct transformation wanted = {.class_name = retransform_class_name(class, &signature)};
    int trace_indexes[OPTIONS_MAX_TRACES];
    bool is_wanted = plan(options, &wanted, trace_indexes);
    jvm_free(signature);
    if (!is_wanted) {
        return NEEDS_NO_HOOKS;
    }
    return wanted.trace_count == 0 && hooked_has(env, class) ? HAS_ITS_HOOKS : NEEDS_HOOKS;
}

static void change_loaded_classes(JNIEnv *env, const struct options *options)
{
    jint count = 0;
    jclass *classes = NULL;
    (*env)->PushLocalFrame(env, 1);
    if ((*jvm.jvmti)->GetLoadedClasses(jvm.jvmti, &count, &classes) == JVMTI_ERROR_NONE) {
        /* The wanted classes move to the front, and first among them those that need a change. */
        jint wanted_count = 0;
        jint needy_count = 0;
        for (jint i = 0; i < count; i++) {
            jclass class = classes[i];
            enum need need = need_of(env, options, class);
            if (need == NEEDS_HOOKS) {
                classes[wanted_count++] = classes[needy_count];
                classes[needy_count++] = class;
            } else if (need == HAS_ITS_HOOKS) {
                classes[wanted_count++] = class;
            }
        }
        bool are_all_changed = needy_count == 0 || retransform_classes(classes, needy_count);
        hooked_set(env, classes, are_all_changed ? wanted_count : 0);
        jvm_free(classes);
    }
    (*env)->PopLocalFrame(env, NULL);
}

void instrument_add_callbacks(jvmtiEventCallbacks *callbacks)
{
    callbacks->ClassFileLoadHook = on_class_file;
}

void instrument_prepare(const struct options *options)
{
    if (options->requests) {
        retransform_acquire();
    }
}

/* The event goes on only now: any earlier, and the JVM would not use its archive of classes. */
bool instrument_start(JNIEnv *env, const struct options *options)
{
    if (!options->requests) {
        return false;
    }
    if (!retransform_acquire()) {
        log_warning("requests are off, as the JVM does not let the agent change classes");
        return false;
    }
    for (int i = 0; i < options->trace_count; i++) {
        atomic_store(&trace_states[i], TRACE_CLASS_UNSEEN);
    }
    targets_follow_virtual_threads(false);
    request_names_clear();
    tallies_clear();
    tallies_set_open(true);
    size_t room = (size_t)options->memory_limit_bytes / SHARE_OF_NAMES / BYTES_PER_NAME;
    bridge_start(env, room < MAX_REQUEST_NAMES ? (int)room : MAX_REQUEST_NAMES);
    atomic_store(&active_options, options);
    jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, true);
    change_loaded_classes(env, options);
    return true;
}

void instrument_stop(JNIEnv *env)
{
    const struct options *options = atomic_exchange(&active_options, NULL);
    if (options == NULL) {
        return;
    }
    jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, false);
    bridge_stop(env);
    tallies_set_open(false);
    for (int i = 0; i < options->trace_count; i++) {
        if (atomic_load(&trace_states[i]) == TRACE_CLASS_UNSEEN) {
            log_each_warning("trace=%s matched nothing: no such class was loaded; give its package "
                             "too, as in trace=com.example.Jobs.run",
                             options->traces[i]);
        }
    }
}
