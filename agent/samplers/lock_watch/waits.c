#include "agent/samplers/lock_watch/waits.h"

#include <stdio.h>
#include <string.h>

#include "agent/core/handler/clock.h"
#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/monitor_owner.h"
#include "agent/samplers/own_stack.h"
#include "agent/threads/threads.h"
#include "profile/lock_classes.h"

/* A search for a holder reads every thread, so each look has only so many. */
#define MAX_SEARCHES_PER_LOOK 32
/* Threads that have noted no wait take turns, in case the JVM did not announce one. */
#define OTHER_THREADS_PER_LOOK 64
/* A thread that waits often would otherwise write to the shared set all the time. */
#define LOOKS_PER_SWEEP 10
/* For a wait that began before the recording, and so was never named. */
#define UNNAMED_MONITOR "[monitor]"

/* Who holds a lock, in the words of the lock. */
struct owner {
    struct monitor_owner of_monitor;
    uintptr_t thread; /* of another lock: the JVM's object for the thread */
};

/* By the index of the thread's slot. Only the entries of threads that wait take memory. */
static struct lock_wait waits[MAX_THREADS];
static struct class_name monitor_names[MAX_THREADS];

/* The threads that may be waiting. */
static struct slot_set candidates;
static struct thread_slot *to_look_at[MAX_THREADS];
static int next_other_thread;

static struct lock_wait *found[MAX_THREADS];
static unsigned look_number;
static int64_t started_ns;
static bool is_first_look;
static int searches_left;
static int next_to_search; /* among the candidates: the first for which no search was left */
static struct thread_slot *last_holder;

static jclass ownable_class;
static jfieldID blocker_field, owner_field, address_field;

static void note_wait(struct thread_slot *slot, int64_t now, const struct class_name *monitor_name)
{
    if (monitor_name != NULL) {
        /* Whoever reads a part of this name must also see that the last wait has ended. */
        atomic_thread_fence(memory_order_release);
        struct class_name *name = &monitor_names[slot - thread_slots];
        name->length = monitor_name->length;
        memcpy(name->text, monitor_name->text, monitor_name->length);
    }
    atomic_store_explicit(&slot->wait.is_park, monitor_name == NULL, memory_order_relaxed);
    atomic_store(&slot->wait.start_ns, now);
    atomic_store_explicit(&slot->wait.uncounted_ns, now, memory_order_release);
}

void lock_wait_begin(struct thread_slot *slot, int64_t now, const struct class_name *monitor_name)
{
    if (slot == NULL || !layout.knows_threads) {
        return;
    }
    if (!java_thread_is_carrier(&slot->java)) {
        note_wait(slot, now, monitor_name);
    }
    slot_set_add(&candidates, slot);
}

int64_t lock_wait_end(struct thread_slot *slot)
{
    if (slot == NULL) {
        return 0;
    }
    int64_t uncounted_ns = atomic_exchange(&slot->wait.uncounted_ns, 0);
    int64_t start_ns = atomic_load_explicit(&slot->wait.start_ns, memory_order_relaxed);
    atomic_store_explicit(&slot->wait.start_ns, 0, memory_order_release);
    return uncounted_ns > start_ns ? uncounted_ns : 0;
}

static jfieldID find_field(JNIEnv *env, jclass class, const char *name, const char *type)
{
    jfieldID field = class != NULL ? (*env)->GetFieldID(env, class, name, type) : NULL;
    return jvm_failed(env) ? NULL : field;
}

static void find_fields(JNIEnv *env)
{
    jclass thread = (*env)->FindClass(env, "java/lang/Thread");
    blocker_field = find_field(env, thread, "parkBlocker", "Ljava/lang/Object;");
    address_field = find_field(env, thread, "eetop", "J");
    jclass ownable =
        (*env)->FindClass(env, "java/util/concurrent/locks/AbstractOwnableSynchronizer");
    owner_field = find_field(env, ownable, "exclusiveOwnerThread", "Ljava/lang/Thread;");
    ownable_class = owner_field != NULL ? (*env)->NewGlobalRef(env, ownable) : NULL;
}

bool lock_waits_prepare(JNIEnv *env, int64_t now)
{
    started_ns = now;
    is_first_look = true;
    look_number += 2; /* so that nothing of an earlier recording seems to go on */
    if (ownable_class == NULL) {
        find_fields(env);
    }
    return layout.knows_threads && monitor_owner_look_up() && ownable_class != NULL &&
           blocker_field != NULL && address_field != NULL;
}

static bool is_java_thread(const struct thread_slot *slot)
{
    return atomic_load(&slot->state) == SLOT_LIVE && slot->java.address != 0 &&
           slot->thread_object != NULL;
}

static bool is_owner(struct owner owner, const struct thread_slot *slot)
{
    return slot != NULL && is_java_thread(slot) &&
           (owner.thread != 0 ? slot->java.address == owner.thread
                              : monitor_owner_is(owner.of_monitor, &slot->java));
}

/* A holder tends to stay, and to hold up several threads. */
static struct thread_slot *find_holder(struct owner owner, struct thread_slot *previous)
{
    if (owner.thread == 0 && owner.of_monitor.word == 0 && owner.of_monitor.object == 0) {
        return NULL;
    }
    if (is_owner(owner, previous)) {
        return previous;
    }
    if (is_owner(owner, last_holder)) {
        return last_holder;
    }
    if (searches_left == 0) {
        return NULL;
    }
    searches_left--;
    for (int i = 0; i < threads_slot_limit(); i++) {
        if (is_owner(owner, &thread_slots[i])) {
            last_holder = &thread_slots[i];
            return last_holder;
        }
    }
    return NULL;
}

/* Returns the name of the lock that the thread is parked on, or NULL. */
static const char *read_parked_lock(JNIEnv *env, const struct thread_slot *slot,
                                    struct owner *owner)
{
    jobject blocker = (*env)->GetObjectField(env, slot->thread_object, blocker_field);
    if (blocker == NULL) {
        return NULL;
    }
    struct class_name name;
    jclass class = (*env)->GetObjectClass(env, blocker);
    own_class_name(&name, class);
    const char *lock_class = lock_class_of(name.text, name.length);
    if (lock_class != NULL && (*env)->IsInstanceOf(env, blocker, ownable_class)) {
        jobject thread = (*env)->GetObjectField(env, blocker, owner_field);
        if (thread != NULL) {
            owner->thread = (uintptr_t)(*env)->GetLongField(env, thread, address_field);
            (*env)->DeleteLocalRef(env, thread);
        }
    }
    (*env)->DeleteLocalRef(env, class);
    (*env)->DeleteLocalRef(env, blocker);
    return lock_class;
}

/* Notes a wait for a thread that began it before the recording, or takes that note back. */
static void replace_start(struct thread_slot *slot, int64_t old_ns, int64_t new_ns)
{
    int64_t uncounted_ns = old_ns != 0 ? atomic_load(&slot->wait.uncounted_ns) : 0;
    if (atomic_compare_exchange_strong(&slot->wait.start_ns, &old_ns, new_ns)) {
        atomic_compare_exchange_strong(&slot->wait.uncounted_ns, &uncounted_ns, new_ns);
    }
}

static void clear_unless_carrier(void *argument)
{
    struct java_thread *thread = argument;
    thread->address = java_thread_is_carrier(thread) ? thread->address : 0;
}

static bool is_carrier(const struct thread_slot *slot)
{
    struct java_thread thread = slot->java;
    return fault_guard(clear_unless_carrier, &thread) && thread.address != 0;
}

/* Returns false if the thread waits for no lock. */
static bool read_wait(JNIEnv *env, struct lock_wait *wait, struct owner *owner)
{
    struct thread_slot *slot = wait->slot;
    wait->start_ns = atomic_load(&slot->wait.start_ns);
    bool is_noted = wait->start_ns != 0;
    if (is_noted && wait->start_ns == slot->wait.idle_start_ns) {
        return false;
    }
    wait->monitor = monitor_awaited_by(&slot->java);
    if (wait->monitor != 0) {
        *owner = (struct owner){.of_monitor = monitor_owner_read(wait->monitor)};
    } else if (is_noted || is_first_look) {
        wait->lock_class = read_parked_lock(env, slot, owner);
    }
    bool is_waiting = wait->monitor != 0 || wait->lock_class != NULL;
    if (is_waiting && !is_noted && is_first_look && !is_carrier(slot)) {
        replace_start(slot, 0, started_ns);
        wait->start_ns = started_ns;
    } else if (!is_waiting && wait->start_ns == started_ns) {
        replace_start(slot, started_ns, 0);
    } else if (!is_waiting && atomic_load(&slot->wait.is_park)) {
        slot->wait.idle_start_ns = wait->start_ns;
    }
    return is_waiting;
}

static struct lock_wait *look_at(JNIEnv *env, struct thread_slot *slot, int64_t now)
{
    struct lock_wait seen = {
        .slot = slot, .serial = slot->serial, .look = look_number, .unchanged_since_ns = now};
    struct owner owner = {0};
    if (!read_wait(env, &seen, &owner)) {
        return NULL;
    }
    struct lock_wait *wait = &waits[slot - thread_slots];
    seen.holder = find_holder(owner, wait->holder);
    /* A thread owns a monitor a moment before it stops waiting for it. */
    seen.holder = seen.holder != slot ? seen.holder : NULL;
    if (wait->look + 1 == look_number && wait->serial == seen.serial &&
        wait->start_ns == seen.start_ns && wait->monitor == seen.monitor &&
        wait->holder == seen.holder) {
        seen.unchanged_since_ns = wait->unchanged_since_ns;
    }
    *wait = seen;
    return wait;
}

static void add_other_threads(int count)
{
    int limit = threads_slot_limit();
    for (int i = 0; i < count && i < limit; i++) {
        next_other_thread = (next_other_thread + 1) % limit;
        slot_set_add(&candidates, &thread_slots[next_other_thread]);
    }
}

/* For a thread in which a look has found no wait. One that has just begun is not to be seen yet. */
static void drop_unless_about_to_wait(const struct thread_slot *slot)
{
    slot_set_remove(&candidates, slot);
    int64_t start_ns = atomic_load(&slot->wait.start_ns);
    if (is_java_thread(slot) &&
        ((start_ns != 0 && start_ns != slot->wait.idle_start_ns) || is_carrier(slot))) {
        slot_set_add(&candidates, slot);
    }
}

struct lock_waits lock_waits_look(JNIEnv *env)
{
    struct lock_waits result = {found, 0, clock_now()};
    add_other_threads(is_first_look ? MAX_THREADS : OTHER_THREADS_PER_LOOK);
    int count = slot_set_list(&candidates, to_look_at);
    int first = next_to_search;
    look_number++;
    searches_left = MAX_SEARCHES_PER_LOOK;
    for (int i = 0; i < count; i++) {
        int position = (first + i) % count;
        next_to_search = searches_left > 0 ? position + 1 : next_to_search;
        struct thread_slot *slot = to_look_at[position];
        struct lock_wait *wait =
            is_java_thread(slot) && !slot->is_agent ? look_at(env, slot, result.time_ns) : NULL;
        if (wait != NULL) {
            found[result.count++] = wait;
        } else if (look_number % LOOKS_PER_SWEEP == 0) {
            drop_unless_about_to_wait(slot);
        }
    }
    is_first_look = false;
    return result;
}

struct lock_wait *lock_wait_of(const struct thread_slot *slot)
{
    struct lock_wait *wait = slot != NULL ? &waits[slot - thread_slots] : NULL;
    return wait != NULL && wait->look == look_number ? wait : NULL;
}

bool lock_wait_goes_on(const struct lock_wait *wait)
{
    atomic_thread_fence(memory_order_acquire); /* it vouches for what was read before */
    return atomic_load(&wait->slot->wait.start_ns) == wait->start_ns &&
           monitor_awaited_by(&wait->slot->java) == wait->monitor;
}

void lock_wait_name(const struct lock_wait *wait, struct class_name *name)
{
    if (wait->monitor != 0 && wait->start_ns > started_ns) {
        *name = monitor_names[wait->slot - thread_slots];
    } else {
        const char *text = wait->monitor != 0 ? UNNAMED_MONITOR : wait->lock_class;
        name->length = (uint16_t)snprintf(name->text, sizeof name->text, "%s", text);
    }
}

int64_t lock_wait_uncounted_since(const struct lock_wait *wait)
{
    return wait->start_ns != 0 ? atomic_load(&wait->slot->wait.uncounted_ns) : 0;
}

bool lock_wait_take(const struct lock_wait *wait, int64_t since_ns, int64_t now)
{
    return lock_wait_goes_on(wait) &&
           atomic_compare_exchange_strong(&wait->slot->wait.uncounted_ns, &since_ns, now);
}
