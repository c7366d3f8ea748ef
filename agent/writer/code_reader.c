#include "agent/writer/code_reader.h"

#include <string.h>

#include "agent/hotspot/constants.h"
#include "agent/hotspot/jvm.h"

/* A safepoint has to wait while the JVM rebuilds a pool, and the largest take over 50 ms. */
#define MAX_CONSTANTS 10000
/* So many of a process's first methods are read both ways, in case a JVM has changed its pools. */
#define COMPARED_METHODS 32

static bool has_looked_up, reads_in_place;
static int comparisons_left = COMPARED_METHODS;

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
    code.constants = (struct constants){pool->hashes, pool->count, 0};
    return pool->count > 0 ? fingerprint_of(&code, &reader->account) : (struct fingerprint){0};
}

static struct fingerprint read_through_jvmti(struct code_reader *reader, JNIEnv *env,
                                             const struct java_method *method, struct bytecode code)
{
    struct fingerprint fingerprint = {0};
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
    return fingerprint;
}

/* Gives none if the class has been redefined since `pool` was found. */
static struct fingerprint read_in_place(struct code_reader *reader, jmethodID method,
                                        struct bytecode code, struct loaded_pool pool)
{
    uint32_t *hashes = memory_allocate(&reader->account, pool.count * sizeof *hashes);
    code.constants = (struct constants){hashes, pool.count, pool.address};
    struct fingerprint fingerprint = fingerprint_of(&code, &reader->account);
    memory_free(&reader->account, hashes);
    if (constants_of_method(method).address != pool.address) {
        fingerprint_release(&fingerprint, &reader->account);
    }
    return fingerprint;
}

struct fingerprint code_reader_read(struct code_reader *reader, JNIEnv *env,
                                    const struct java_method *method)
{
    if (!has_looked_up) {
        has_looked_up = true;
        reads_in_place = constants_look_up();
    }
    struct fingerprint fingerprint = {0};
    struct loaded_pool pool = constants_of_method(method->id);
    jint size = 0;
    unsigned char *bytes = NULL;
    if (pool.count > MAX_CONSTANTS ||
        (*jvm.jvmti)->GetBytecodes(jvm.jvmti, method->id, &size, &bytes) != JVMTI_ERROR_NONE) {
        return fingerprint;
    }
    struct bytecode code = {bytes, (size_t)size, method->lines, method->line_count, {0}};
    if (reads_in_place && pool.address != 0) {
        fingerprint = read_in_place(reader, method->id, code, pool);
    }
    uint32_t in_place = fingerprint.whole;
    if (in_place == 0 || comparisons_left > 0) {
        fingerprint_release(&fingerprint, &reader->account);
        fingerprint = read_through_jvmti(reader, env, method, code);
        comparisons_left -= in_place != 0;
        if (in_place != 0 && in_place != fingerprint.whole) {
            reads_in_place = false;
        }
    }
    jvm_free(bytes);
    return fingerprint;
}
