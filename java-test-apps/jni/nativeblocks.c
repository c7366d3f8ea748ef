/* The native half of testapps.NativeBlocks. A function that keeps memory returns how much. */
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAPPING_BYTES ((size_t)1 << 20)
#define TINY_STACK_BYTES 16384
#define TINY_STACK_USED_BYTES 6144
#define PASSED_BLOCKS 256
#define TEXT_BYTES 32768

/* The operators new and delete of C++, if an allocator that was preloaded has them. */
extern void *cpp_new(size_t size) __asm__("_Znwm") __attribute__((weak));
extern void cpp_delete(void *block) __asm__("_ZdlPv") __attribute__((weak));

/* Blocks are stored here, so that the compiler cannot leave their allocation out. */
static void *volatile last_block;
static void (*volatile free_by_pointer)(void *) = free;

#define NATIVE(result, name, ...)                                                                  \
    JNIEXPORT result JNICALL Java_testapps_NativeBlocks_##name(                                    \
        __attribute__((unused)) JNIEnv *jni, __attribute__((unused)) jclass type, ##__VA_ARGS__)

static char *map(size_t bytes)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

NATIVE(jlong, keep, jint bytes, jint count)
{
    for (int i = 0; i < count; i++) {
        last_block = malloc((size_t)bytes);
    }
    return (jlong)bytes * count;
}

NATIVE(jlong, keepRegrown, jint bytes)
{
    last_block = calloc(1, (size_t)bytes / 2);
    last_block = realloc(last_block, (size_t)bytes);
    return bytes;
}

NATIVE(jlong, keepFromLibc)
{
    static char text[TEXT_BYTES];
    memset(text, 'a', sizeof text - 1);
    last_block = strdup(text);
    free_by_pointer(last_block);
    last_block = strdup(text);
    return TEXT_BYTES;
}

NATIVE(jlong, keepNew, jint bytes)
{
    if (cpp_new == NULL) {
        return 0;
    }
    cpp_delete(cpp_new((size_t)bytes));
    last_block = cpp_new((size_t)bytes);
    return bytes;
}

/* Gives back its first, its third and its last eighth. */
NATIVE(jlong, keepPartOfMapping)
{
    const size_t eighth = MAPPING_BYTES / 8;
    char *start = map(MAPPING_BYTES);
    munmap(start, eighth);
    munmap(start + 2 * eighth, eighth);
    (void)mmap(start + 7 * eighth, eighth, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
               0);
    return (jlong)(5 * eighth);
}

NATIVE(jlong, keepRemapped)
{
    last_block = mremap(map(MAPPING_BYTES), MAPPING_BYTES, 2 * MAPPING_BYTES, MREMAP_MAYMOVE);
    return (jlong)(2 * MAPPING_BYTES);
}

/* Frees a block that an earlier call allocated, often on another thread. */
NATIVE(void, passOn, jint bytes)
{
    static void *_Atomic blocks[PASSED_BLOCKS];
    free(atomic_exchange(&blocks[bytes % PASSED_BLOCKS], malloc((size_t)bytes)));
}

static void *keep_on_tiny_stack(void *bytes)
{
    volatile char used[TINY_STACK_USED_BYTES];
    used[0] = 0;
    last_block = malloc((size_t)bytes + (size_t)used[0]);
    return NULL;
}

NATIVE(jlong, keepOnTinyStack, jint bytes)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, TINY_STACK_BYTES);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, keep_on_tiny_stack, (void *)(size_t)bytes);
    pthread_attr_destroy(&attributes);
    return error == 0 && pthread_join(thread, NULL) == 0 ? bytes : 0;
}

NATIVE(void, allocateAndFree, jint bytes, jint count)
{
    for (int i = 0; i < count; i++) {
        void *volatile block = malloc((size_t)bytes);
        free(block);
    }
}

NATIVE(jboolean, forkAndAllocate, jint bytes)
{
    pid_t child = fork();
    if (child == 0) {
        last_block = malloc((size_t)bytes);
        free(last_block);
        _exit(munmap(map((size_t)bytes), (size_t)bytes));
    }
    int status = 1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

NATIVE(jboolean, hasUsualFree)
{
    return (void *)free_by_pointer == dlsym(RTLD_DEFAULT, "free");
}
