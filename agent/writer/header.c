#include "agent/writer/header.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/hotspot/collector.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/samplers/cpu.h"
#include "agent/samplers/running.h"
#include "profile/format.h"

static Pprof__ValueType value_type(struct dictionary *dictionary, const char *name, enum unit unit)
{
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = dictionary_string(dictionary, name);
    type.unit = dictionary_string(dictionary, event_unit_name(unit));
    return type;
}

static void write_types(struct recording *recording, int64_t epoch_ns)
{
    struct dictionary *dictionary = &recording->dictionary;
    struct sample_columns columns = sample_columns();
    Pprof__ValueType types[MAX_EVENT_COLUMNS];
    Pprof__ValueType *list[MAX_EVENT_COLUMNS];
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const struct event_kind_description *description = &EVENT_KINDS[kind];
        Pprof__ValueType *value = &types[columns.of_value[kind]];
        if (description->count_column != NULL) {
            value[-1] = value_type(dictionary, description->count_column, UNIT_COUNT);
        }
        *value = value_type(dictionary, description->value_column, description->unit);
    }
    for (size_t i = 0; i < columns.count; i++) {
        list[i] = &types[i];
    }
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.sample_type = list;
    part.n_sample_type = columns.count;
    part.period_type = &types[columns.of_value[EVENT_CPU]];
    part.default_sample_type = part.period_type->type;
    part.period = running.cpu_interval_ns;
    part.time_nanos = epoch_ns;
    part.format_version = FORMAT_VERSION;
    /* Early in the file, so that a reader can refuse a newer version at once. */
    batch_add(&recording->dictionary.batch, BATCH_STRINGS, &part);
}

static void write_text(struct dictionary *dictionary, const char *key, const char *value)
{
    if (value != NULL && value[0] != '\0') {
        Pprof__Fact fact = PPROF__FACT__INIT;
        fact.key = dictionary_string(dictionary, key);
        fact.value = dictionary_string(dictionary, value);
        DICTIONARY_ADD(dictionary, BATCH_REST, fact, &fact);
    }
}

static void write_number(struct dictionary *dictionary, const char *key, int64_t value)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, value);
    write_text(dictionary, key, text);
}

static void write_known_number(struct dictionary *dictionary, const char *key, int64_t value)
{
    if (value > 0) {
        write_number(dictionary, key, value);
    }
}

static void read_property(char value[NAME_SIZE], JNIEnv *env, const char *name)
{
    value[0] = '\0';
    (*env)->PushLocalFrame(env, 4);
    jclass system = (*env)->FindClass(env, "java/lang/System");
    jmethodID getter = jvm_failed(env)
                           ? NULL
                           : (*env)->GetStaticMethodID(env, system, "getProperty",
                                                       "(Ljava/lang/String;)Ljava/lang/String;");
    jstring key = jvm_failed(env) || getter == NULL ? NULL : (*env)->NewStringUTF(env, name);
    jstring text = jvm_failed(env) || key == NULL
                       ? NULL
                       : (*env)->CallStaticObjectMethod(env, system, getter, key);
    if (!jvm_failed(env)) {
        jvm_copy_string(env, text, value, NAME_SIZE);
    }
    (*env)->PopLocalFrame(env, NULL);
}

static void write_jvm(struct recording *recording)
{
    struct dictionary *dictionary = &recording->dictionary;
    char value[NAME_SIZE];
    read_property(value, recording->env, "java.vm.name");
    write_text(dictionary, FACT_JVM_NAME, value);
    read_property(value, recording->env, "java.version");
    write_text(dictionary, FACT_JVM_VERSION, value);
    read_property(value, recording->env, "java.home");
    write_text(dictionary, FACT_JVM_HOME, value);
    /* The arguments may hold secrets. */
    read_property(value, recording->env, "sun.java.command");
    value[strcspn(value, " ")] = '\0';
    write_text(dictionary, FACT_JVM_MAIN, value);
    write_text(dictionary, FACT_GC_COLLECTOR, collector_name());
    write_known_number(dictionary, FACT_GC_MAX_HEAP, collector_max_heap_bytes());
    write_known_number(dictionary, FACT_GC_REGION, collector_region_bytes());
}

static void write_process(struct dictionary *dictionary)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    write_text(dictionary, FACT_HOST, host);
    write_number(dictionary, FACT_PID, getpid());
    cpu_set_t processors;
    if (sched_getaffinity(getpid(), sizeof processors, &processors) == 0) {
        write_number(dictionary, FACT_CPU_COUNT, CPU_COUNT(&processors));
    }
}

static void write_options(struct dictionary *dictionary, const struct options *options)
{
    write_text(dictionary, FACT_SERVICE, options->service);
    write_text(dictionary, FACT_VERSION, options->version);
    for (int i = 0; i < options->label_count; i++) {
        char key[sizeof FACT_LABEL_PREFIX + OPTIONS_TEXT_SIZE];
        snprintf(key, sizeof key, FACT_LABEL_PREFIX "%s", options->labels[i].key);
        write_text(dictionary, key, options->labels[i].value);
    }
    write_number(dictionary, FACT_CPU_INTERVAL, running.cpu_interval_ns);
    write_text(dictionary, FACT_CPU_TIMER, cpu_uses_perf_events() ? "perf" : "posix");
    write_number(dictionary, FACT_WALL_INTERVAL, running.wall_interval_ns);
    write_number(dictionary, FACT_ALLOC_INTERVAL, running.alloc_interval_bytes);
    write_number(dictionary, FACT_NATIVE_INTERVAL, running.native_interval_bytes);
    write_number(dictionary, FACT_LOCK_INTERVAL, options->lock_interval_ns);
    write_number(dictionary, FACT_EXCEPTIONS, running.exceptions);
    write_text(dictionary, FACT_LIVE, running.live ? "on" : "off");
    write_text(dictionary, FACT_GC, running.gc ? "on" : "off");
    write_text(dictionary, FACT_REQUESTS, running.requests ? "on" : "off");
    write_text(dictionary, FACT_WALKER,
               options->walker == WALKER_VM && layout.knows_frames ? "vm" : "asgct");
}

void header_write(struct recording *recording, const struct file_identity *identity)
{
    struct dictionary *dictionary = &recording->dictionary;
    char id[32];
    snprintf(id, sizeof id, "%016" PRIx64, identity->recording_id);
    write_types(recording, identity->epoch_ns);
    write_text(dictionary, FACT_AGENT_VERSION, JVMPROF_VERSION);
    write_text(dictionary, FACT_RECORDING_ID, id);
    write_number(dictionary, FACT_RECORDING_SEQUENCE, identity->sequence);
    write_text(dictionary, FACT_ATTACHED, identity->is_attached ? "true" : "false");
    write_options(dictionary, recording->options);
    write_process(dictionary);
    write_jvm(recording);
}

void header_write_late_facts(struct recording *recording)
{
    write_known_number(&recording->dictionary, FACT_JVM_START, perf_start_epoch_ns());
}
