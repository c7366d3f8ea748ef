#include "agent/writer/code_reader.h"

#include <string.h>

#include "agent/hotspot/jvm.h"

/* The JVM rebuilds a whole pool for each question, so the last few dozen classes' are kept. */
#define MAX_CACHED_BYTES ((size_t)256 * 1024)

struct cached_pool {
    jweak class; /* tells the classes of two loaders apart */
    uint32_t *hashes;
    size_t count;
};

struct clearing {
    struct code_reader *reader;
    JNIEnv *env;
};

static bool empty_pool(void *value, void *context)
{
    struct cached_pool *pool = value;
    struct clearing *clearing = context;
    if (pool->class != NULL) {
        (*clearing->env)->DeleteWeakGlobalRef(clearing->env, pool->class);
    }
    memory_free(&clearing->reader->account, pool->hashes);
    *pool = (struct cached_pool){0};
    return false;
}

void code_reader_clear(struct code_reader *reader, JNIEnv *env)
{
    table_filter(&reader->pools, empty_pool, &(struct clearing){reader, env});
    table_clear(&reader->pools);
}

static void fill_pool(struct code_reader *reader, JNIEnv *env, struct cached_pool *pool,
                      jclass class)
{
    empty_pool(pool, &(struct clearing){reader, env});
    jint count = 0;
    jint size = 0;
    unsigned char *bytes = NULL;
    if ((*jvm.jvmti)->GetConstantPool(jvm.jvmti, class, &count, &size, &bytes) !=
        JVMTI_ERROR_NONE) {
        return;
    }
    pool->hashes = memory_allocate(&reader->account, (size_t)count * sizeof(uint32_t));
    uint32_t *scratch = memory_allocate(&reader->account, (size_t)count * sizeof(uint32_t));
    if (constant_pool_hash(bytes, (size_t)size, (size_t)count, pool->hashes, scratch)) {
        pool->count = (size_t)count;
        pool->class = (*env)->NewWeakGlobalRef(env, class);
        jvm_failed(env);
    }
    memory_free(&reader->account, scratch);
    jvm_free(bytes);
}

static struct fingerprint fingerprint_with(struct code_reader *reader, struct bytecode code,
                                           const struct cached_pool *pool)
{
    code.constants = (struct constants){pool->hashes, pool->count};
    return pool->count > 0 ? fingerprint_of(&code, &reader->account) : (struct fingerprint){0};
}

struct fingerprint code_reader_read(struct code_reader *reader, JNIEnv *env,
                                    const struct java_method *method)
{
    struct fingerprint fingerprint = {0};
    jint size = 0;
    unsigned char *bytes = NULL;
    if ((*jvm.jvmti)->GetBytecodes(jvm.jvmti, method->id, &size, &bytes) != JVMTI_ERROR_NONE) {
        return fingerprint;
    }
    if (reader->account.bytes + reader->pools.account.bytes > MAX_CACHED_BYTES) {
        code_reader_clear(reader, env);
    }
    struct bytecode code = {bytes, (size_t)size, method->lines, method->line_count, {0}};
    struct cached_pool *pool = table_get(&reader->pools, method->class_signature,
                                         strlen(method->class_signature), sizeof *pool);
    if (pool->class != NULL && (*env)->IsSameObject(env, pool->class, method->class)) {
        fingerprint = fingerprint_with(reader, code, pool);
    }
    /* Also after a class was redefined, which keeps its constants in place and adds more. */
    if (fingerprint.whole == 0) {
        fill_pool(reader, env, pool, method->class);
        fingerprint = fingerprint_with(reader, code, pool);
    }
    jvm_free(bytes);
    return fingerprint;
}
