/* The native half of testapps.ShortThreads. */
#include <jni.h>
#include <pthread.h>

static void *call_attached(void *argument)
{
    JavaVM *vm = argument;
    JNIEnv *jni = NULL;
    if ((*vm)->AttachCurrentThread(vm, (void **)&jni, NULL) == JNI_OK) {
        jclass type = (*jni)->FindClass(jni, "testapps/ShortThreads");
        jmethodID method = (*jni)->GetStaticMethodID(jni, type, "attached", "()V");
        (*jni)->CallStaticVoidMethod(jni, type, method);
        (*vm)->DetachCurrentThread(vm);
    }
    return NULL;
}

JNIEXPORT void JNICALL Java_testapps_ShortThreads_runAttached(JNIEnv *jni, jclass type)
{
    (void)type;
    JavaVM *vm = NULL;
    pthread_t thread;
    (*jni)->GetJavaVM(jni, &vm);
    if (pthread_create(&thread, NULL, call_attached, vm) == 0) {
        pthread_join(thread, NULL);
    }
}
