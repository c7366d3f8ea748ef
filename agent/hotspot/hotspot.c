#include "agent/hotspot/hotspot.h"

#include <signal.h>

#include "agent/core/handler/fault.h"
#include "agent/core/log.h"
#include "agent/hotspot/handler/asgct.h"
#include "agent/hotspot/handler/method.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/vm_tables.h"
#include "agent/hotspot/walker_check.h"

#define MAX_THREAD_BYTES 16384

struct method_check {
    uintptr_t id;
    bool passed;
};

static jfieldID thread_address_field;

bool hotspot_open(JavaVM *vm)
{
    void *get_call_trace = vm_tables_open(vm) ? vm_export("AsyncGetCallTrace") : NULL;
    if (get_call_trace == NULL) {
        return false;
    }
    asgct_bind(get_call_trace);
    return true;
}

/* Without it the compilers describe only safepoints, and samples slide to the nearest one. */
static void ask_for_debug_information(void)
{
    bool *flag = vm_flag("DebugNonSafepoints");
    if (flag != NULL) {
        *flag = true;
    } else {
        log_warning("could not set DebugNonSafepoints: lines and inlined methods are less exact");
    }
}

/* -Xcheck:jni reports any handler but the JVM's own, unless it thinks that it has done so. */
static void excuse_fault_handlers(void)
{
    const char *const names[] = {"_ZL17check_signal_done", "_ZL28do_check_signal_periodically"};
    uintptr_t addresses[2];
    vm_symbols_find(names, addresses, 2);
    if (addresses[0] != 0) {
        sigaddset((sigset_t *)addresses[0], SIGSEGV);
        sigaddset((sigset_t *)addresses[0], SIGBUS);
    }
    if (addresses[1] != 0) {
        ((bool *)addresses[1])[SIGSEGV] = false;
        ((bool *)addresses[1])[SIGBUS] = false;
    }
}

/* A thread's JNIEnv lies inside the JVM's object for it, which Thread.eetop points at. */
static bool locate_thread(JNIEnv *env, jobject current_thread)
{
    jclass thread_class = (*env)->FindClass(env, "java/lang/Thread");
    thread_address_field = (*env)->GetFieldID(env, thread_class, "eetop", "J");
    if (thread_address_field == NULL) {
        (*env)->ExceptionClear(env);
        return false;
    }
    uintptr_t offset =
        (uintptr_t)env - (*env)->GetLongField(env, current_thread, thread_address_field);
    layout.thread.env = (int)offset;
    return offset < MAX_THREAD_BYTES;
}

static void learn_method_signature(void *argument)
{
    struct method_check *check = argument;
    uintptr_t method = method_of_id(check->id);
    layout.method.signature = method_signature(method);
    check->passed = method_id(method) == check->id && method_has_name(method, "hashCode");
}

static bool try_on_a_known_method(JNIEnv *env)
{
    jclass object_class = (*env)->FindClass(env, "java/lang/Object");
    struct method_check check = {
        (uintptr_t)(*env)->GetMethodID(env, object_class, "hashCode", "()I"), false};
    class_note_methods(object_class);
    return fault_guard(learn_method_signature, &check) && check.passed;
}

/* Returns why the walker is off, or NULL. */
static const char *learn_layout(JNIEnv *env, jobject current_thread)
{
    ask_for_debug_information();
    if (vm_flag_is_on("CheckJNICalls")) {
        excuse_fault_handlers();
    }
    fault_handlers_install();

    const char *unknown = layout_look_up();
    layout.knows_threads = layout.knows_threads && locate_thread(env, current_thread);
    layout.knows_tlab = layout.knows_tlab && layout.knows_threads;
    layout.knows_methods =
        layout.knows_methods && layout.knows_classes && try_on_a_known_method(env);
    if (unknown == NULL && (!layout.knows_threads || !layout.knows_methods)) {
        unknown = "its threads or methods";
    }
    if (unknown == NULL && !arch_is_tested_jdk(layout.jdk_version)) {
        unknown = walker_check(env);
    }
    layout.knows_frames = unknown == NULL;
    return unknown;
}

void hotspot_learn(JNIEnv *env, jobject current_thread, int jdk_version)
{
    static bool has_learnt;
    static const char *unknown;
    if (!has_learnt) {
        layout.jdk_version = jdk_version;
        unknown = learn_layout(env, current_thread);
        has_learnt = true;
    }
    if (unknown != NULL) {
        log_warning("the agent's own stack walker is off, as it does not understand this JVM (%s); "
                    "AsyncGetCallTrace alone loses more stacks",
                    unknown);
    }
}

bool hotspot_identify_thread(JNIEnv *env, jobject thread, JNIEnv **thread_env, pid_t *tid)
{
    if (!layout.knows_threads) {
        return false;
    }
    uintptr_t address = (uintptr_t)(*env)->GetLongField(env, thread, thread_address_field);
    uintptr_t os_thread = 0;
    *thread_env = (JNIEnv *)(address + (uintptr_t)layout.thread.env);
    return address != 0 &&
           fault_copy(&os_thread, address + (uintptr_t)layout.thread.os_thread, sizeof os_thread) &&
           fault_copy(tid, os_thread + (uintptr_t)layout.thread.os_thread_id, sizeof *tid);
}

static void check_method(void *argument)
{
    struct method_check *check = argument;
    uintptr_t method = method_of_id(check->id);
    check->passed = method != 0 && method_signature(method) == layout.method.signature &&
                    method_id(method) != 0;
}

bool hotspot_method_is_alive(jmethodID method)
{
    struct method_check check = {(uintptr_t)method, false};
    /* Where ids are numbers, the JVM looks them up in a table, and its own check is safe. */
    return !layout.knows_methods || layout.method.ids_are_numbers ||
           (fault_guard(check_method, &check) && check.passed);
}
