/* The native half of testapps.NativeWork: C code whose frames a profile must show. */
#include <alloca.h>
#include <dlfcn.h>
#include <jvmti.h>
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define LARGEST_BLOCK_BYTES 200000
#define BLOCK_STEP_BYTES 4099
#define PAGE_BYTES ((uintptr_t)getpagesize())

static volatile uint64_t sink;

__attribute__((noinline)) static void native_leaf(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        sink = sink * 31 + (uint64_t)i;
    }
}

__attribute__((noinline)) static void native_middle(int rounds)
{
    native_leaf(rounds);
    sink++; /* not a tail call */
}

JNIEXPORT void JNICALL Java_testapps_NativeWork_compute(JNIEnv *jni, jclass type, jint rounds)
{
    (void)jni;
    (void)type;
    native_middle(rounds);
    sink++;
}

JNIEXPORT void JNICALL Java_testapps_NativeWork_callBack(JNIEnv *jni, jclass type)
{
    jmethodID method = (*jni)->GetStaticMethodID(jni, type, "calledBack", "()V");
    (*jni)->CallStaticVoidMethod(jni, type, method);
    sink += (*jni)->ExceptionCheck(jni);
}

JNIEXPORT void JNICALL Java_testapps_NativeWork_churnMalloc(JNIEnv *jni, jclass type)
{
    (void)jni;
    (void)type;
    for (size_t size = 1; size < LARGEST_BLOCK_BYTES; size += BLOCK_STEP_BYTES) {
        void *volatile block = malloc(size);
        free(block);
    }
}

JNIEXPORT void JNICALL Java_testapps_NativeWork_runPlugin(JNIEnv *jni, jclass type, jstring path,
                                                          jint rounds)
{
    (void)type;
    const char *text = (*jni)->GetStringUTFChars(jni, path, NULL);
    void *library = dlopen(text, RTLD_NOW);
    (*jni)->ReleaseStringUTFChars(jni, path, text);
    if (!library) {
        (*jni)->FatalError(jni, dlerror());
        return;
    }
    void (*compute)(int) = (void (*)(int))dlsym(library, "plugin_compute");
    compute(rounds);
    dlclose(library);
}

__attribute__((noinline)) static void compute_while_hidden(void *page, int rounds)
{
    mprotect(page, PAGE_BYTES, PROT_NONE);
    native_leaf(rounds);
    mprotect(page, PAGE_BYTES, PROT_READ | PROT_WRITE);
}

/* The padding here and in the caller leaves nothing else on the page that is hidden. */
__attribute__((noinline)) static void hide_own_frame(int rounds)
{
    volatile char *padding = alloca(2 * PAGE_BYTES);
    padding[0] = 0;
    uintptr_t return_address_slot = (uintptr_t)__builtin_frame_address(0) + sizeof(void *);
    compute_while_hidden((void *)(return_address_slot & ~(PAGE_BYTES - 1)), rounds);
    sink += padding[0];
}

JNIEXPORT void JNICALL Java_testapps_NativeWork_computeOnHiddenStack(JNIEnv *jni, jclass type,
                                                                     jint rounds)
{
    (void)jni;
    (void)type;
    volatile char *padding = alloca(PAGE_BYTES);
    padding[0] = 0;
    hide_own_frame(rounds);
    sink += padding[0];
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

JNIEXPORT jint JNICALL Java_testapps_NativeWork_countPollInterruptions(JNIEnv *jni, jclass type,
                                                                       jint millis)
{
    (void)jni;
    (void)type;
    /* A signal that is on its way as the call starts cannot be held back, so it does not count. */
    const int64_t settled_ms = now_ms() + millis / 4;
    /* A timer ends the wait. With a timeout, a signal to the thread that has woken fails it too. */
    struct pollfd timer = {.fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), .events = POLLIN};
    const struct itimerspec length = {.it_value = {millis / 1000, millis % 1000 * 1000000L}};
    if (timerfd_settime(timer.fd, 0, &length, NULL) != 0) {
        return -1;
    }
    jint interruptions = 0;
    while (poll(&timer, 1, -1) < 0 && interruptions < millis) {
        interruptions += now_ms() > settled_ms;
    }
    close(timer.fd);
    return interruptions;
}

JNIEXPORT jboolean JNICALL Java_testapps_NativeWork_isPollInterrupted(JNIEnv *jni, jclass type,
                                                                      jint millis)
{
    (void)jni;
    (void)type;
    return poll(NULL, 0, millis) < 0;
}

JNIEXPORT jint JNICALL Java_testapps_NativeWork_redefine(JNIEnv *jni, jclass type, jclass target,
                                                         jbyteArray bytecode)
{
    (void)type;
    static jvmtiEnv *jvmti;
    if (!jvmti) {
        JavaVM *vm = NULL;
        (*jni)->GetJavaVM(jni, &vm);
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0);
        (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_redefine_classes = 1});
    }
    jbyte *bytes = (*jni)->GetByteArrayElements(jni, bytecode, NULL);
    jvmtiClassDefinition definition = {target, (*jni)->GetArrayLength(jni, bytecode),
                                       (unsigned char *)bytes};
    jvmtiError error = (*jvmti)->RedefineClasses(jvmti, 1, &definition);
    (*jni)->ReleaseByteArrayElements(jni, bytecode, bytes, JNI_ABORT);
    return (jint)error;
}

JNIEXPORT void JNICALL Java_testapps_NativeWork_crash(JNIEnv *jni, jclass type)
{
    (void)jni;
    (void)type;
    *(volatile char *)mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}
