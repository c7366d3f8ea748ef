/* The two functions that the JVM calls: at launch for -agentpath, and on attach. */
#include <dlfcn.h>
#include <jvmti.h>
#include <link.h>
#include <string.h>

#include "agent/core/log.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/stub_names.h"
#include "agent/options/parse.h"
#include "agent/samplers/sampler.h"
#include "agent/session.h"

#define ATTACH_FAILED 1

enum outcome {
    OUTCOME_PREPARED,
    OUTCOME_DISABLED,
    OUTCOME_SKIPPED, /* the application can do without us */
    OUTCOME_FAILED,  /* the user must hear of it */
};

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti, (void)thread;
    session_start(env);
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *env)
{
    (void)jvmti, (void)env;
    session_end();
}

static bool connect_to(JavaVM *vm)
{
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .VMDeath = on_vm_death,
        .DynamicCodeGenerated = stub_names_on_code,
    };
    samplers_add_callbacks(&callbacks);
    return jvm_connect(vm, &callbacks) && jvm_set_event(JVMTI_EVENT_VM_DEATH, true);
}

/* Asks which library is the agent's libc, as a JVM on glibc may have loaded musl too. */
static bool runs_on_musl(void)
{
    Dl_info libc;
    return dladdr((void *)(uintptr_t)dl_iterate_phdr, &libc) != 0 &&
           strstr(libc.dli_fname, "/ld-musl-") != NULL;
}

static enum outcome prepare(JavaVM *vm, const char *text, bool is_attached)
{
    /* The JVM loads agents one at a time, and this is too large for a small stack. */
    static struct options options;
    if (!options_parse(&options, text)) {
        log_refusal(options.log, options.error);
        return OUTCOME_FAILED;
    }
    if (!options.enabled) {
        return OUTCOME_DISABLED;
    }
    if (runs_on_musl()) {
        log_refusal(options.log, "nothing is recorded, as this JVM runs on musl, as in Alpine "
                                 "Linux; the agent needs an image with glibc");
        return OUTCOME_SKIPPED;
    }
    if (session_is_active()) {
        log_refusal(
            options.log,
            "a recording is already running in this JVM, so this load of the agent is ignored");
        return OUTCOME_SKIPPED;
    }
    if (!connect_to(vm)) {
        log_refusal(options.log,
                    "nothing is recorded, as this JVM is not HotSpot, or is still starting");
        return OUTCOME_SKIPPED;
    }
    return session_prepare(&options, is_attached) ? OUTCOME_PREPARED : OUTCOME_FAILED;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    enum outcome outcome = prepare(vm, options, false);
    if (outcome == OUTCOME_PREPARED) {
        jvm_set_event(JVMTI_EVENT_VM_INIT, true);
    }
    return outcome == OUTCOME_FAILED ? JNI_ERR : JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    enum outcome outcome = prepare(vm, options, true);
    if (outcome != OUTCOME_PREPARED) {
        return outcome == OUTCOME_DISABLED ? JNI_OK : ATTACH_FAILED;
    }
    JNIEnv *env = NULL;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6);
    return session_start(env) ? JNI_OK : ATTACH_FAILED;
}
