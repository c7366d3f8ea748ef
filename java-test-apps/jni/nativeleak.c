/* The native half of testapps.NativeLeak. Each function returns the bytes that it allocated. */
#include <alloca.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ALIGNMENT 64
#define PIN_BYTES 2048 /* too large for malloc to take from a thread's cache */
#define FLICKERING_BYTES ((size_t)32 << 20)
#define EXIT_FAULT_CLAIMED 43

/* Blocks are stored here, so that the compiler cannot leave their allocation out. */
static void *volatile last_block;
static void **pinned_blocks;
static char *flickering;
static struct sigaction previous_segv;

static void *touch(void *block, size_t bytes)
{
    if (block == NULL || block == MAP_FAILED) {
        abort();
    }
    memset(block, 1, bytes);
    last_block = block;
    __asm__ volatile("" ::: "memory");
    return block;
}

static void *map(size_t bytes)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

JNIEXPORT jint JNICALL Java_testapps_NativeLeak_mallocAndKeep(JNIEnv *jni, jclass type, jint bytes)
{
    (void)jni;
    (void)type;
    touch(malloc((size_t)bytes), (size_t)bytes);
    return bytes;
}

JNIEXPORT jint JNICALL Java_testapps_NativeLeak_mmapAndKeep(JNIEnv *jni, jclass type, jint bytes)
{
    (void)jni;
    (void)type;
    touch(map((size_t)bytes), (size_t)bytes);
    return bytes;
}

JNIEXPORT jint JNICALL Java_testapps_NativeLeak_mallocAndPin(JNIEnv *jni, jclass type, jint bytes)
{
    (void)jni;
    (void)type;
    void **block = touch(malloc((size_t)bytes), (size_t)bytes);
    *block = pinned_blocks;
    pinned_blocks = block;
    size_t pin_bytes = bytes < PIN_BYTES ? (size_t)bytes : PIN_BYTES;
    touch(malloc(pin_bytes), pin_bytes);
    return bytes;
}

JNIEXPORT void JNICALL Java_testapps_NativeLeak_freeBetweenPins(JNIEnv *jni, jclass type)
{
    (void)jni;
    (void)type;
    while (pinned_blocks != NULL) {
        void **block = pinned_blocks;
        pinned_blocks = *block;
        free(block);
    }
}

JNIEXPORT void JNICALL Java_testapps_NativeLeak_touchStack(JNIEnv *jni, jclass type, jint bytes)
{
    (void)jni;
    (void)type;
    touch(alloca((size_t)bytes), (size_t)bytes);
    last_block = NULL;
}

JNIEXPORT jint JNICALL Java_testapps_NativeLeak_useEachAllocator(JNIEnv *jni, jclass type,
                                                                 jint bytes)
{
    (void)jni;
    (void)type;
    size_t size = (size_t)bytes;
    free(touch(malloc(size), size));
    free(touch(calloc(1, size), size));
    void *block = touch(realloc(NULL, size), size);
    free(touch(realloc(block, 2 * size), 2 * size));
    free(touch(posix_memalign(&block, ALIGNMENT, size) == 0 ? block : NULL, size));
    free(touch(aligned_alloc(ALIGNMENT, size), size));
    munmap(touch(map(size), size), size);
    return 8 * bytes;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    if ((size_t)((char *)info->si_addr - flickering) < FLICKERING_BYTES) {
        _exit(EXIT_FAULT_CLAIMED);
    }
    previous_segv.sa_sigaction(number, info, context);
}

static void *flicker(void *unused)
{
    for (int turn = 0;
         mprotect(flickering, FLICKERING_BYTES, turn ? PROT_NONE : PROT_READ | PROT_WRITE) == 0;
         turn = !turn) {
        usleep(1);
    }
    return unused;
}

JNIEXPORT void JNICALL Java_testapps_NativeLeak_claimFaults(JNIEnv *jni, jclass type)
{
    (void)jni;
    (void)type;
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    flickering = touch(map(FLICKERING_BYTES), FLICKERING_BYTES);
    sigaction(SIGSEGV, NULL, &previous_segv);
    sigaction(SIGSEGV, &action, NULL);
}

JNIEXPORT void JNICALL Java_testapps_NativeLeak_startFlickering(JNIEnv *jni, jclass type)
{
    (void)jni;
    (void)type;
    pthread_t thread;
    pthread_create(&thread, NULL, flicker, NULL);
}
