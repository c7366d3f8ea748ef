/*
 * Counts exceptions where Throwable.fillInStackTrace enters the JVM. That needs no JVMTI capability
 * and no changed bytecode. While they are rare, each is kept. In a storm, a thread keeps one at
 * random from each block of so many, which then stands for the block.
 */
#include <string.h>

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/imports.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/vm_tables.h"
#include "agent/samplers/handler/capture.h"
#include "agent/samplers/own_stack.h"
#include "agent/samplers/running.h"
#include "agent/samplers/sampler.h"
#include "agent/threads/threads.h"

#define JVM_FUNCTION "JVM_FillInStackTrace"
/* Blocks double each time that this many more are kept in a tick, and halve after a quiet tick. */
#define MAX_KEPT_PER_TICK 16
#define MIN_KEPT_PER_TICK 6
#define MAX_BLOCK_SIZE (UINT32_C(1) << 30)
#define CACHE_LINE_BYTES 64

/* A run of `size` exceptions. The one after which `left` is `chosen` stands for them all. */
struct block {
    _Alignas(CACHE_LINE_BYTES) uint32_t size;
    uint32_t left;
    uint32_t chosen;
};

static struct block blocks[MAX_THREADS]; /* by thread slot */
static void JNICALL (*fill_in_stack_trace)(JNIEnv *env, jobject throwable);
static _Atomic uint32_t block_size; /* 0 between recordings */
static _Atomic uint32_t kept_in_tick;

/* How many exceptions this one stands for, or 0. A block that has begun does not grow. */
static uint32_t next_weight(struct thread_slot *slot, uint32_t size)
{
    struct block *block = &blocks[slot - thread_slots];
    if (block->left == 0 || size < block->size) {
        uint32_t chosen = (uint32_t)(chance_uniform(&slot->random) * size);
        *block = (struct block){size, size, chosen};
    }
    return --block->left == block->chosen ? block->size : 0;
}

/* Whether the frame is a constructor or the fillInStackTrace of one of the exception's classes. */
static bool builds_exception(JNIEnv *env, struct frame frame, jobject throwable)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    jmethodID method = (jmethodID)frame.id;
    char *name = NULL;
    if (frame.kind != FRAME_JAVA ||
        (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL) != JVMTI_ERROR_NONE) {
        return false;
    }
    bool has_name = strcmp(name, "<init>") == 0 || strcmp(name, "fillInStackTrace") == 0;
    jvm_free(name);
    jclass class = NULL;
    if (!has_name || (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE) {
        return false;
    }
    bool is_its_class = (*env)->IsInstanceOf(env, throwable, class);
    (*env)->DeleteLocalRef(env, class);
    return is_its_class;
}

static void publish(JNIEnv *env, struct thread_slot *slot, jobject throwable, uint32_t weight)
{
    struct event event = {
        .kind = EVENT_EXCEPTION, .time_ns = clock_now(), .amount = weight, .count = 1};
    struct frame_list list;
    if (!capture_begin(&list)) {
        thread_slot_publish_marker(slot, &event, MARKER_SAMPLER_BUSY);
        return;
    }
    own_stack_capture(&list, slot);
    struct frame_list callers = list;
    while (callers.count > 0 && builds_exception(env, callers.frames[0], throwable)) {
        callers.frames++;
        callers.count--;
    }
    struct class_name name;
    own_class_name(&name, (*env)->GetObjectClass(env, throwable));
    event.extra_size = name.length;
    thread_slot_publish(slot, &event, &callers, name.text);
    capture_end(&list, event.time_ns);
}

/* Not inlined, so that its caller needs no frame, and so is in no stack of the JVM's function. */
__attribute__((noinline)) static void count_exception(JNIEnv *env, jobject throwable)
{
    uint32_t size = atomic_load_explicit(&block_size, memory_order_relaxed);
    struct thread_slot *slot = size > 0 ? threads_current(env) : NULL;
    uint32_t weight = slot != NULL && !slot->is_agent ? next_weight(slot, size) : 0;
    if (weight == 0) {
        return;
    }
    if ((atomic_fetch_add(&kept_in_tick, 1) + 1) % MAX_KEPT_PER_TICK == 0 &&
        size < MAX_BLOCK_SIZE) {
        atomic_compare_exchange_strong(&block_size, &size, 2 * size);
    }
    publish(env, slot, throwable, weight);
}

static void JNICALL on_exception(JNIEnv *env, jobject throwable)
{
    count_exception(env, throwable);
    fill_in_stack_trace(env, throwable);
}

static void start(JNIEnv *env, const struct options *options)
{
    (void)env;
    if (!options->exceptions) {
        return;
    }
    fill_in_stack_trace = vm_export(JVM_FUNCTION);
    if (fill_in_stack_trace == NULL ||
        !imports_redirect_in("libjava.so", JVM_FUNCTION, (void *)on_exception)) {
        log_warning(
            "exceptions are not counted, as Throwable.fillInStackTrace could not be hooked");
        return;
    }
    running.exceptions = true;
    atomic_store(&block_size, 1);
}

static void tick(JNIEnv *env)
{
    (void)env;
    uint32_t size = atomic_load(&block_size);
    if (atomic_exchange(&kept_in_tick, 0) < MIN_KEPT_PER_TICK && size > 1) {
        atomic_compare_exchange_strong(&block_size, &size, size / 2);
    }
}

static void stop(JNIEnv *env)
{
    (void)env;
    atomic_store(&block_size, 0);
}

const struct sampler exception_sampler = {.start = start, .tick = tick, .stop = stop};
