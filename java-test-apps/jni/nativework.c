/* The native half of testapps.NativeWork: C code whose frames a profile must show. */
#include <dlfcn.h>
#include <jni.h>
#include <stdint.h>
#include <stdlib.h>

#define LARGEST_BLOCK_BYTES 200000
#define BLOCK_STEP_BYTES 4099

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

/* Loads a library, runs its plugin_compute and unloads it. Returns false if it cannot be loaded. */
JNIEXPORT jboolean JNICALL Java_testapps_NativeWork_runPlugin(JNIEnv *jni, jclass type,
                                                              jstring path, jint rounds)
{
    (void)type;
    const char *text = (*jni)->GetStringUTFChars(jni, path, NULL);
    void *library = dlopen(text, RTLD_NOW);
    (*jni)->ReleaseStringUTFChars(jni, path, text);
    if (!library) {
        return JNI_FALSE;
    }
    void (*compute)(int) = (void (*)(int))dlsym(library, "plugin_compute");
    compute(rounds);
    dlclose(library);
    return JNI_TRUE;
}
