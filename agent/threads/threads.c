#include "agent/threads/threads.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/core/log.h"

#define BUCKET_COUNT 2048
#define FROM_NOW (-1)
#define MAX_AGENT_THREADS 4

/* Links a slot into the chain of its tid's bucket, or into the free list. Indexes are plus one. */
struct link {
    _Atomic uint16_t next;
    bool is_listed;
    uint32_t seen_in_scan;
    int64_t cpu_at_end_ns;
};

/* No JNI call is made under this lock: a thread that the JVM is waiting for may need it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Keeps a slot's thread_object from being deleted. Only the agent's own threads take it. */
static pthread_mutex_t object_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_accepting;
static _Atomic uint16_t buckets[BUCKET_COUNT];
static struct link links[MAX_THREADS];
static uint16_t first_free;
static _Atomic uint64_t last_serial;
static uint32_t scan_number;
static atomic_int slot_limit, listed_count, java_count;
static pid_t agent_tids[MAX_AGENT_THREADS];
static int agent_count;
static struct thread_listener *listeners;
static pthread_key_t slot_key;
static struct slot_set live_native_slots, ended_slots;

static struct link *link_of(const struct thread_slot *slot)
{
    return &links[slot - thread_slots];
}

/* An ended thread stays listed until its slot is freed, so that a scan does not take it for new. */
static struct thread_slot *find(pid_t tid)
{
    for (int entry = buckets[tid % BUCKET_COUNT]; entry != 0; entry = links[entry - 1].next) {
        if (thread_slots[entry - 1].tid == tid) {
            return &thread_slots[entry - 1];
        }
    }
    return NULL;
}

static void unlist(struct thread_slot *slot)
{
    struct link *link = link_of(slot);
    if (!link->is_listed) {
        return;
    }
    _Atomic uint16_t *entry = &buckets[slot->tid % BUCKET_COUNT];
    while (&links[*entry - 1] != link) {
        entry = &links[*entry - 1].next;
    }
    *entry = link->next;
    link->is_listed = false;
    listed_count--;
}

static struct thread_slot *take_free_slot(void)
{
    if (first_free != 0) {
        struct thread_slot *slot = &thread_slots[first_free - 1];
        first_free = link_of(slot)->next;
        return slot;
    }
    return slot_limit < MAX_THREADS ? &thread_slots[slot_limit++] : NULL;
}

static bool is_agent_thread(pid_t tid)
{
    for (int i = 0; i < agent_count; i++) {
        if (agent_tids[i] == tid) {
            return true;
        }
    }
    return false;
}

/* `cpu_from_ns` is the reading of its CPU clock from which time counts, or FROM_NOW. */
static struct thread_slot *add(pid_t tid, struct java_thread java, jobject object,
                               int64_t cpu_from_ns)
{
    struct thread_slot *slot = is_accepting ? take_free_slot() : NULL;
    if (slot == NULL) {
        if (is_accepting) {
            log_warning("threads beyond the first %d at a time are not recorded", MAX_THREADS);
        }
        return NULL;
    }
    memset(slot, 0, sizeof *slot);
    slot->tid = tid;
    slot->serial = ++last_serial;
    slot->start_ns = clock_now();
    slot->java = java;
    slot->thread_object = object;
    slot->is_agent = is_agent_thread(tid);
    slot->random = chance_seed(slot->serial);
    *link_of(slot) = (struct link){buckets[tid % BUCKET_COUNT], true, scan_number, -1};
    buckets[tid % BUCKET_COUNT] = (uint16_t)(slot - thread_slots + 1);
    listed_count++;
    java_count += java.env != NULL && !slot->is_agent;
    atomic_store(&slot->state, SLOT_LIVE);
    if (java.env == NULL) {
        slot_set_add(&live_native_slots, slot);
    }
    if (cpu_from_ns == FROM_NOW) {
        cpu_from_ns = clock_read(clock_of_thread(tid));
    }
    for (const struct thread_listener *each = listeners; each != NULL; each = each->next) {
        each->on_start(slot, cpu_from_ns);
    }
    return slot;
}

static bool is_gone(const struct thread_slot *slot)
{
    return clock_read(clock_of_thread(slot->tid)) < 0;
}

static void end(struct thread_slot *slot)
{
    if (slot == NULL || atomic_load(&slot->state) != SLOT_LIVE) {
        return;
    }
    int64_t cpu_ns = clock_read(clock_of_thread(slot->tid));
    for (const struct thread_listener *each = listeners; each != NULL; each = each->next) {
        each->on_end(slot, cpu_ns);
    }
    link_of(slot)->cpu_at_end_ns = cpu_ns;
    slot->end_ns = clock_now();
    java_count -= slot->java.env != NULL && !slot->is_agent;
    atomic_store(&slot->state, SLOT_ENDED);
    slot_set_remove(&live_native_slots, slot);
    slot_set_add(&ended_slots, slot);
}

/* Where a new slot for the same thread goes on counting. A later thread with its id starts at 0. */
static int64_t resume_point(const struct thread_slot *slot)
{
    int64_t at_end = link_of(slot)->cpu_at_end_ns;
    return at_end >= 0 && at_end <= clock_read(clock_of_thread(slot->tid)) ? at_end : 0;
}

/* A native thread that attaches to the JVM, perhaps again, becomes a new thread of the recording.
 */
void threads_add_java(JNIEnv *env, jobject thread, pid_t tid, struct java_thread java, bool is_new)
{
    jobject object = (*env)->NewGlobalRef(env, thread);
    pthread_mutex_lock(&lock);
    struct thread_slot *slot = find(tid);
    int64_t cpu_from_ns = is_new ? 0 : FROM_NOW;
    bool is_known = slot != NULL && slot->java.env == java.env &&
                    (!is_new || atomic_load(&slot->state) == SLOT_LIVE);
    if (slot != NULL && !is_known) {
        end(slot);
        cpu_from_ns = resume_point(slot);
        unlist(slot);
    }
    slot = is_known ? NULL : add(tid, java, object, cpu_from_ns);
    pthread_mutex_unlock(&lock);
    if (slot == NULL) {
        (*env)->DeleteGlobalRef(env, object);
    }
}

void threads_end_current(JNIEnv *env)
{
    pid_t tid = gettid();
    pthread_mutex_lock(&lock);
    struct thread_slot *slot = find(tid);
    /* If the list of threads at the start has yet to reach this one, it must find it ended. */
    end(slot != NULL ? slot : add(tid, (struct java_thread){.env = env}, NULL, FROM_NOW));
    pthread_mutex_unlock(&lock);
}

struct thread_slot *threads_current(JNIEnv *env)
{
    struct thread_slot *slot = pthread_getspecific(slot_key);
    if (slot != NULL && slot->java.env == env && atomic_load(&slot->state) == SLOT_LIVE) {
        return slot;
    }
    pthread_mutex_lock(&lock);
    slot = find(gettid());
    bool is_live = slot != NULL && slot->java.env == env && atomic_load(&slot->state) == SLOT_LIVE;
    pthread_mutex_unlock(&lock);
    pthread_setspecific(slot_key, is_live ? slot : NULL);
    return is_live ? slot : NULL;
}

struct thread_slot *threads_find_without_lock(pid_t tid)
{
    struct thread_slot *slot = find(tid);
    return slot != NULL && atomic_load(&slot->state) == SLOT_LIVE ? slot : NULL;
}

int threads_slot_limit(void)
{
    return atomic_load(&slot_limit);
}

int threads_java_count(void)
{
    return atomic_load(&java_count);
}

void threads_declare_agent(void)
{
    pthread_mutex_lock(&lock);
    if (agent_count < MAX_AGENT_THREADS) {
        agent_tids[agent_count++] = gettid();
    }
    pthread_mutex_unlock(&lock);
}

int threads_listed_count(void)
{
    return atomic_load(&listed_count);
}

int threads_count_existing(void)
{
    pthread_mutex_lock(&lock);
    FOR_EACH_SLOT (slot, &live_native_slots) {
        if (is_gone(slot)) {
            end(slot);
        }
    }
    int count = listed_count;
    FOR_EACH_SLOT (slot, &ended_slots) {
        count -= link_of(slot)->is_listed && is_gone(slot);
    }
    pthread_mutex_unlock(&lock);
    return count;
}

uint64_t threads_added_count(void)
{
    return atomic_load(&last_serial);
}

const struct slot_set *threads_ended(void)
{
    return &ended_slots;
}

void threads_begin_scan(void)
{
    pthread_mutex_lock(&lock);
    scan_number++;
    pthread_mutex_unlock(&lock);
}

void threads_note_task(pid_t tid, bool is_new)
{
    pthread_mutex_lock(&lock);
    struct thread_slot *slot = find(tid);
    if (slot != NULL) {
        link_of(slot)->seen_in_scan = scan_number;
    } else {
        add(tid, (struct java_thread){0}, NULL, is_new ? 0 : FROM_NOW);
    }
    pthread_mutex_unlock(&lock);
}

/* A directory listing can skip entries while threads exit, so the thread's clock has the say. */
void threads_end_scan(void)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < slot_limit; i++) {
        if (links[i].is_listed && links[i].seen_in_scan != scan_number &&
            is_gone(&thread_slots[i])) {
            end(&thread_slots[i]);
        }
    }
    pthread_mutex_unlock(&lock);
}

void threads_for_each_live(void (*visit)(struct thread_slot *slot))
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < slot_limit; i++) {
        if (atomic_load(&thread_slots[i].state) == SLOT_LIVE) {
            visit(&thread_slots[i]);
        }
    }
    pthread_mutex_unlock(&lock);
}

void threads_for_each_native(void (*visit)(struct thread_slot *slot))
{
    pthread_mutex_lock(&lock);
    FOR_EACH_SLOT (slot, &live_native_slots) {
        visit(slot);
    }
    pthread_mutex_unlock(&lock);
}

void threads_listen(struct thread_listener *listener)
{
    pthread_mutex_lock(&lock);
    struct thread_listener **link = &listeners;
    while (*link != NULL && *link != listener) {
        link = &(*link)->next;
    }
    *link = listener;
    pthread_mutex_unlock(&lock);
}

jobject threads_object_of(JNIEnv *env, const struct thread_slot *slot)
{
    pthread_mutex_lock(&object_lock);
    jobject object = (*env)->NewLocalRef(env, slot->thread_object);
    pthread_mutex_unlock(&object_lock);
    return object;
}

void threads_release(JNIEnv *env, struct thread_slot *slot)
{
    pthread_mutex_lock(&object_lock);
    jobject object = slot->thread_object;
    slot->thread_object = NULL;
    pthread_mutex_unlock(&object_lock);
    if (object != NULL) {
        (*env)->DeleteGlobalRef(env, object);
    }
    pthread_mutex_lock(&lock);
    pid_t tid = slot->tid;
    bool has_only_detached = link_of(slot)->is_listed && !is_gone(slot);
    int64_t cpu_from_ns = has_only_detached ? resume_point(slot) : 0;
    unlist(slot);
    atomic_store(&slot->state, SLOT_FREE);
    slot_set_remove(&live_native_slots, slot);
    slot_set_remove(&ended_slots, slot);
    link_of(slot)->next = first_free;
    first_free = (uint16_t)(slot - thread_slots + 1);
    if (has_only_detached) {
        add(tid, (struct java_thread){0}, NULL, cpu_from_ns);
    }
    pthread_mutex_unlock(&lock);
}

void threads_release_all(JNIEnv *env)
{
    for (int i = 0; i < threads_slot_limit(); i++) {
        if (atomic_load(&thread_slots[i].state) != SLOT_FREE) {
            threads_release(env, &thread_slots[i]);
        }
    }
    atomic_store(&java_count, 0);
    pthread_mutex_lock(&lock);
    agent_count = 0;
    pthread_mutex_unlock(&lock);
}

static void create_key(void)
{
    pthread_key_create(&slot_key, NULL);
}

void threads_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
}

void threads_set_accepting(bool value)
{
    pthread_mutex_lock(&lock);
    is_accepting = value;
    pthread_mutex_unlock(&lock);
}
