#include "agent/samplers/virtual/census.h"

#include "agent/core/chance.h"
#include "agent/core/log.h"
#include "agent/samplers/virtual/unmounted.h"
#include "agent/threads/threads.h"

#define THREADS_PER_ROUND 100
/* If threads have suddenly multiplied, weights double after each so many of a round. */
#define THREADS_PER_DOUBLING 200
#define MAX_BUCKETS_PER_SET 4096
#define MAX_CONTAINERS_PER_ROUND 256
#define MIN_LARGE_SET_BUCKETS 256
/* Against lists that change while they are read, and scopes that are nested without end. */
#define MAX_LIST_LENGTH 1024
#define MAX_DEPTH 32
#define LOCAL_REFERENCES 32

#define MAP "java/util/concurrent/ConcurrentHashMap"
#define CONTAINERS "jdk/internal/vm/ThreadContainers"
#define SCOPE "jdk/internal/vm/StackableScope"
#define FLOCK "jdk/internal/misc/ThreadFlock"
#define SET "Ljava/util/Set;"
#define OBJECT "Ljava/lang/Object;"
#define FIELD(class_name, field_name, type)                                                        \
    {                                                                                              \
        .holder = &(struct boot_class){.name = (class_name)}, .name = (field_name),                \
        .signature = (type)                                                                        \
    }

static struct boot_field set_map = FIELD(MAP "$KeySetView", "map", "L" MAP ";");
static struct boot_field map_table = FIELD(MAP, "table", "[L" MAP "$Node;");
static struct boot_field node_key = FIELD(MAP "$Node", "key", OBJECT);
static struct boot_field node_next = FIELD(MAP "$Node", "next", "L" MAP "$Node;");
static struct boot_field tree_first = FIELD(MAP "$TreeBin", "first", "L" MAP "$TreeNode;");
static struct boot_field next_table = FIELD(MAP "$ForwardingNode", "nextTable", "[L" MAP "$Node;");
static struct boot_field referent = FIELD("java/lang/ref/Reference", "referent", OBJECT);
static struct boot_field registry = FIELD(CONTAINERS, "CONTAINER_REGISTRY", SET);
static struct boot_field root =
    FIELD(CONTAINERS, "ROOT_CONTAINER", "L" CONTAINERS "$RootContainer;");
static struct boot_field root_threads =
    FIELD(CONTAINERS "$RootContainer$TrackingRootContainer", "VTHREADS", SET);
static struct boot_field executor_threads =
    FIELD("java/util/concurrent/ThreadPerTaskExecutor", "threads", SET);
static struct boot_field shared_threads =
    FIELD("jdk/internal/vm/SharedThreadContainer", "virtualThreads", SET);
static struct boot_field first_scope =
    FIELD("java/lang/Thread", "headStackableScopes", "L" SCOPE ";");
static struct boot_field outer_scope = FIELD(SCOPE, "previous", "L" SCOPE ";");
static struct boot_field scope_flock = FIELD(FLOCK "$ThreadContainerImpl", "flock", "L" FLOCK ";");
static struct boot_field flock_threads = FIELD(FLOCK, "threads", SET);

typedef void key_visitor(struct census *census, jobject key, uint64_t weight);

static key_visitor visit_thread;

static bool open_frame(JNIEnv *env)
{
    bool is_open = (*env)->PushLocalFrame(env, LOCAL_REFERENCES) == JNI_OK;
    (*env)->ExceptionClear(env);
    return is_open;
}

static uint64_t quotient_rounded_up(uint64_t dividend, uint64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

static uint64_t random_below(struct census *census, uint64_t limit)
{
    return (uint64_t)(chance_uniform(&census->random) * (double)limit);
}

/* Replaces the local reference `object` by the value of its field. */
static jobject follow(JNIEnv *env, struct boot_field *field, jobject object)
{
    jobject value = boot_field_object(env, field, object);
    (*env)->DeleteLocalRef(env, object);
    return value;
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each doubling of the table that is under way */
static void visit_bucket(struct census *census, jobjectArray table, jsize index, uint64_t weight,
                         key_visitor *visit)
{
    JNIEnv *env = census->env;
    jobject node = (*env)->GetObjectArrayElement(env, table, index);
    if (node == NULL) {
        return;
    }
    /* While the table doubles, a bucket may have been split between two of the next one. */
    jobjectArray larger = boot_field_object(env, &next_table, node);
    if (larger != NULL) {
        jsize half = (*env)->GetArrayLength(env, larger) / 2;
        visit_bucket(census, larger, index, weight, visit);
        visit_bucket(census, larger, index + half, weight, visit);
        (*env)->DeleteLocalRef(env, larger);
    } else if (boot_class_has_instance(env, tree_first.holder, node)) {
        node = follow(env, &tree_first, node);
    }
    for (int i = 0; node != NULL && i < MAX_LIST_LENGTH && open_frame(env); i++) {
        jobject key = boot_field_object(env, &node_key, node);
        if (key != NULL) {
            visit(census, key, weight);
        }
        (*env)->PopLocalFrame(env, NULL);
        node = follow(env, &node_next, node);
    }
    (*env)->DeleteLocalRef(env, node);
}

static jobjectArray table_of(JNIEnv *env, jobject set)
{
    return follow(env, &map_table, boot_field_object(env, &set_map, set));
}

/* Takes one bucket at random from each run of them, and weighs it by the run's length. */
static void sample_table(struct census *census, jobjectArray table, uint64_t weight,
                         key_visitor *visit)
{
    JNIEnv *env = census->env;
    bool holds_threads = visit == visit_thread;
    uint64_t length = table != NULL ? (uint64_t)(*env)->GetArrayLength(env, table) : 0;
    uint64_t min_run =
        quotient_rounded_up(length, holds_threads ? MAX_BUCKETS_PER_SET : MAX_CONTAINERS_PER_ROUND);
    for (uint64_t start = 0, run = 0; start < length; start += run) {
        run =
            holds_threads && census->weight / weight > min_run ? census->weight / weight : min_run;
        uint64_t index = start + random_below(census, run);
        if (index < length) {
            visit_bucket(census, table, (jsize)index, weight * run, visit);
        }
    }
}

/* Samples a container's threads, unless they are a large set, which has had its turn. */
static void visit_set(struct census *census, jobject set, uint64_t weight)
{
    JNIEnv *env = census->env;
    jobjectArray table = table_of(env, set);
    if (table != NULL && (*env)->GetArrayLength(env, table) >= MIN_LARGE_SET_BUCKETS) {
        for (int i = 0; i < census->earlier_large_count; i++) {
            if ((*env)->IsSameObject(env, set, census->large_sets[i])) {
                (*env)->DeleteLocalRef(env, table);
                return;
            }
        }
        if (census->large_count < MAX_LARGE_SETS) {
            census->large_sets[census->large_count++] = (*env)->NewWeakGlobalRef(env, set);
            (*env)->ExceptionClear(env);
        }
    }
    sample_table(census, table, weight, visit_thread);
    (*env)->DeleteLocalRef(env, table);
}

static jobject threads_of_scope(JNIEnv *env, jobject scope)
{
    return follow(env, &flock_threads, boot_field_object(env, &scope_flock, scope));
}

/* The threads of a StructuredTaskScope can be found only through the thread that opened it. */
static void visit_scopes(struct census *census, jthread owner, uint64_t weight)
{
    JNIEnv *env = census->env;
    if (!scope_flock.holder->is_initialized || census->depth == MAX_DEPTH) {
        return;
    }
    census->depth++;
    jobject scope = boot_field_object(env, &first_scope, owner);
    for (int i = 0; scope != NULL && i < MAX_LIST_LENGTH; i++) {
        jobject set = threads_of_scope(env, scope);
        visit_set(census, set, weight);
        (*env)->DeleteLocalRef(env, set);
        scope = follow(env, &outer_scope, scope);
    }
    (*env)->DeleteLocalRef(env, scope);
    census->depth--;
}

static void visit_thread(struct census *census, jobject thread, uint64_t weight)
{
    if (!boot_class_has_instance(census->env, &virtual_thread_class, thread)) {
        return;
    }
    census->population += weight;
    if (++census->picked % THREADS_PER_DOUBLING == 0 && census->weight < UINT32_MAX) {
        census->weight *= 2;
    }
    census->visit(census->env, thread, weight);
    visit_scopes(census, thread, weight);
}

static void visit_container(struct census *census, jobject reference, uint64_t weight)
{
    JNIEnv *env = census->env;
    jobject container = boot_field_object(env, &referent, reference);
    jobject set = boot_field_object(env, &executor_threads, container);
    set = set != NULL ? set : boot_field_object(env, &shared_threads, container);
    set = set != NULL ? set : threads_of_scope(env, container);
    visit_set(census, set, weight);
}

static void visit_large_sets(struct census *census)
{
    JNIEnv *env = census->env;
    for (int i = census->large_count; i-- > 0;) {
        if ((*env)->IsSameObject(env, census->large_sets[i], NULL)) {
            (*env)->DeleteWeakGlobalRef(env, census->large_sets[i]);
            census->large_sets[i] = census->large_sets[--census->large_count];
        }
    }
    census->earlier_large_count = census->large_count;
    for (int i = 0; i < census->earlier_large_count && open_frame(env); i++) {
        jobject set = (*env)->NewLocalRef(env, census->large_sets[i]);
        sample_table(census, table_of(env, set), 1, visit_thread);
        (*env)->PopLocalFrame(env, NULL);
    }
}

static void visit_scopes_of_platform_threads(struct census *census)
{
    uint64_t count = (uint64_t)threads_slot_limit();
    uint64_t run = quotient_rounded_up(count, MAX_CONTAINERS_PER_ROUND);
    for (uint64_t i = random_below(census, run); i < count; i += run) {
        if (atomic_load(&thread_slots[i].state) == SLOT_LIVE) {
            jthread thread = threads_object_of(census->env, &thread_slots[i]);
            visit_scopes(census, thread, run);
            (*census->env)->DeleteLocalRef(census->env, thread);
        }
    }
}

static void visit_root(struct census *census)
{
    JNIEnv *env = census->env;
    jobject set = boot_field_static_object(env, &root_threads);
    if (set == NULL && boot_field_static_object(env, &root) != NULL &&
        boot_field_static_object(env, &root_threads) == NULL) {
        log_caveat("with jdk.trackAllThreads=false, the waits of virtual threads are seen only if "
                   "an executor for virtual threads started them");
    }
    sample_table(census, table_of(env, set), 1, visit_thread);
}

void census_take(struct census *census)
{
    JNIEnv *env = census->env;
    if (!open_frame(env)) {
        return;
    }
    census->weight = 1 + census->population / THREADS_PER_ROUND;
    census->picked = census->population = 0;
    bool has_scopes = boot_class_is_ready(env, scope_flock.holder);
    visit_large_sets(census);
    visit_root(census);
    jobjectArray containers = table_of(env, boot_field_static_object(env, &registry));
    sample_table(census, containers, 1, visit_container);
    if (has_scopes) {
        visit_scopes_of_platform_threads(census);
    }
    if ((registry.was_sought && registry.id == NULL) ||
        (executor_threads.was_sought && executor_threads.id == NULL)) {
        log_warning("the waits of virtual threads are not seen, as this JDK keeps its threads in a "
                    "way that the agent does not know");
    }
    (*env)->PopLocalFrame(env, NULL);
}

void census_release(struct census *census)
{
    while (census->large_count > 0) {
        (*census->env)->DeleteWeakGlobalRef(census->env, census->large_sets[--census->large_count]);
    }
}
