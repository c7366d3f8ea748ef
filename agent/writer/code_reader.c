#include "agent/writer/code_reader.h"

#include <string.h>

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/jvm.h"

/* A safepoint has to wait while the JVM rebuilds a pool, and the largest take over 50 ms. */
#define MAX_CONSTANTS 10000

struct cached_pool {
    jweak class; /* tells the classes of two loaders apart */
    uint32_t *hashes;
    size_t count; /* 0 if the pool cannot be read */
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

static const struct cached_pool *fetch_pool(struct code_reader *reader, JNIEnv *env,
                                            const struct java_method *method)
{
    if (reader->account.bytes + reader->pools.account.bytes > reader->limit_bytes) {
        code_reader_clear(reader, env);
    }
    struct cached_pool *pool = table_get(&reader->pools, method->class_signature,
                                         strlen(method->class_signature), sizeof *pool);
    empty_pool(pool, &(struct clearing){reader, env});
    pool->class = (*env)->NewWeakGlobalRef(env, method->class);
    jvm_failed(env);
    jint count = 0;
    jint size = 0;
    unsigned char *bytes = NULL;
    if ((*jvm.jvmti)->GetConstantPool(jvm.jvmti, method->class, &count, &size, &bytes) !=
        JVMTI_ERROR_NONE) {
        return pool;
    }
    pool->hashes = memory_allocate(&reader->account, (size_t)count * sizeof(uint32_t));
    uint32_t *scratch = memory_allocate(&reader->account, (size_t)count * sizeof(uint32_t));
    if (constant_pool_hash(bytes, (size_t)size, (size_t)count, pool->hashes, scratch)) {
        pool->count = (size_t)count;
    }
    memory_free(&reader->account, scratch);
    jvm_free(bytes);
    return pool;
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
    if (hotspot_constant_count(method->id) > MAX_CONSTANTS ||
        (*jvm.jvmti)->GetBytecodes(jvm.jvmti, method->id, &size, &bytes) != JVMTI_ERROR_NONE) {
        return fingerprint;
    }
    struct bytecode code = {bytes, (size_t)size, method->lines, method->line_count, {0}};
    const struct cached_pool *pool =
        table_find(&reader->pools, method->class_signature, strlen(method->class_signature));
    bool is_cached = pool != NULL && (*env)->IsSameObject(env, pool->class, method->class);
    if (is_cached) {
        fingerprint = fingerprint_with(reader, code, pool);
    }
    /* Also after a class was redefined, which keeps its constants in place and adds more. */
    if (!is_cached || (fingerprint.whole == 0 && pool->count > 0)) {
        fingerprint = fingerprint_with(reader, code, fetch_pool(reader, env, method));
    }
    jvm_free(bytes);
    return fingerprint;
}
