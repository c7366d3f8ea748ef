#include "agent/hotspot/stub_names.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/code_cache.h"

#define ROUTINES_BLOB "StubRoutines"
#define MAX_ROUTINES 512
#define MAX_LISTINGS 3

/* One of the many stubs that share a StubRoutines blob. */
struct routine {
    uintptr_t start, end;
    char name[STUB_NAME_SIZE];
};

struct blob_search {
    uintptr_t pc;
    char *name;
};

static struct routine routines[MAX_ROUTINES];
static int routine_count;
static _Atomic(pthread_t) listing_thread;

static void copy_blob_name(void *argument)
{
    struct blob_search *search = argument;
    uintptr_t blob = blob_at(search->pc);
    const char *name = blob != 0 ? blob_name(blob) : "stub";
    size_t length = strnlen(name, STUB_NAME_SIZE - 1);
    memcpy(search->name, name, length);
    search->name[length] = '\0';
}

static bool is_routines_blob(const char *name)
{
    return strncmp(name, ROUTINES_BLOB, strlen(ROUTINES_BLOB)) == 0;
}

static void name_blob(char name[STUB_NAME_SIZE], uintptr_t pc)
{
    if (!fault_guard(copy_blob_name, &(struct blob_search){pc, name})) {
        snprintf(name, STUB_NAME_SIZE, "stub");
    }
}

void JNICALL stub_names_on_code(jvmtiEnv *jvmti, const char *name, const void *address, jint length)
{
    (void)jvmti;
    if (atomic_load(&listing_thread) != pthread_self() || routine_count == MAX_ROUTINES ||
        is_routines_blob(name)) {
        return;
    }
    struct routine *routine = &routines[routine_count];
    routine->start = (uintptr_t)address;
    routine->end = routine->start + (uintptr_t)length;
    name_blob(routine->name, routine->start);
    if (is_routines_blob(routine->name)) {
        snprintf(routine->name, sizeof routine->name, "%s", name);
        routine_count++;
    }
}

static void list_routines(jvmtiEnv *jvmti)
{
    const jvmtiEvent event = JVMTI_EVENT_DYNAMIC_CODE_GENERATED;
    routine_count = 0;
    atomic_store(&listing_thread, pthread_self());
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL);
    (*jvmti)->GenerateEvents(jvmti, event);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, event, NULL);
    atomic_store(&listing_thread, 0);
}

static const struct routine *routine_at(uintptr_t pc)
{
    for (int i = 0; i < routine_count; i++) {
        if (pc >= routines[i].start && pc < routines[i].end) {
            return &routines[i];
        }
    }
    return NULL;
}

void stub_name(char name[STUB_NAME_SIZE], jvmtiEnv *jvmti, uintptr_t pc)
{
    name_blob(name, pc);
    if (!is_routines_blob(name)) {
        return;
    }
    /* Some routines are generated late, and some never get a name. */
    static int listings;
    if (routine_at(pc) == NULL && listings < MAX_LISTINGS) {
        listings++;
        list_routines(jvmti);
    }
    const struct routine *routine = routine_at(pc);
    if (routine != NULL) {
        memcpy(name, routine->name, STUB_NAME_SIZE);
    }
}
