#include "agent/hotspot/tlab_cut.h"

#include <pthread.h>
#include <stdlib.h>

#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/vm_tables.h"

#define MIN_OBJECT_BYTES 16
#define TRIAL_THREAD_WORDS 512
#define TRIAL_TLAB_BYTES ((size_t)1 << 20)

typedef void fill_function(uintptr_t start, size_t words, bool may_overwrite);
typedef void set_up_function(void *tlab, uintptr_t start, uintptr_t top, size_t words);

/* Each thread has its own. It outlasts a recording, so that the last cut is undone too. */
struct cut {
    uintptr_t start;
    uintptr_t end;
    size_t hidden_bytes; /* 0 if the TLAB is not cut */
};

static fill_function *fill;
static size_t alignment;
static size_t reserve_bytes; /* a TLAB has these beyond its end, for the JVM's own dummy object */
static pthread_key_t cut_key;

static uintptr_t *field_of(uintptr_t thread, int offset)
{
    return (uintptr_t *)(thread + (uintptr_t)layout.tlab.in_thread + (uintptr_t)offset);
}

/* The JVM sets up a TLAB for a thread that does not exist. That only writes the TLAB's fields. */
static void measure_reserve(void *set_up)
{
    uintptr_t words[TRIAL_THREAD_WORDS] = {0};
    uintptr_t thread = (uintptr_t)words;
    uintptr_t start = TRIAL_TLAB_BYTES;
    if ((size_t)layout.tlab.in_thread < sizeof words / 2) {
        (*(set_up_function **)set_up)(field_of(thread, 0), start, start,
                                      TRIAL_TLAB_BYTES / sizeof(uintptr_t));
        reserve_bytes = start + TRIAL_TLAB_BYTES - *field_of(thread, layout.tlab.end);
    }
}

bool tlab_cut_open(uintptr_t fill_with_object, uintptr_t set_up_tlab)
{
    const intptr_t *alignment_flag = vm_flag("ObjectAlignmentInBytes");
    /* With ZeroTLAB, the JVM trusts a TLAB's free room to be zero. Some builds of Shenandoah put a
     * word before each object. */
    if (fill_with_object == 0 || set_up_tlab == 0 || alignment_flag == NULL ||
        vm_flag_is_on("ZeroTLAB") || vm_flag_is_on("UseShenandoahGC")) {
        return false;
    }
    alignment = (size_t)*alignment_flag;
    fill = (fill_function *)fill_with_object;
    set_up_function *set_up = (set_up_function *)set_up_tlab;
    return fault_guard(measure_reserve, (void *)&set_up) && reserve_bytes >= MIN_OBJECT_BYTES &&
           reserve_bytes < TRIAL_TLAB_BYTES && reserve_bytes % alignment == 0 &&
           pthread_key_create(&cut_key, free) == 0;
}

/* Returns NULL without memory. */
static struct cut *own_cut(void)
{
    struct cut *cut = pthread_getspecific(cut_key);
    if (cut == NULL) {
        cut = calloc(1, sizeof *cut);
        if (pthread_setspecific(cut_key, cut) != 0) {
            free(cut);
            return NULL;
        }
    }
    return cut;
}

void tlab_cut(uintptr_t thread, size_t bytes)
{
    uintptr_t top = *field_of(thread, layout.tlab.top);
    uintptr_t *end = field_of(thread, layout.tlab.end);
    size_t kept = bytes & ~(alignment - 1);
    size_t hidden = kept < *end - top ? *end - top - kept : 0;
    struct cut *cut = hidden >= MIN_OBJECT_BYTES ? own_cut() : NULL;
    if (cut != NULL && cut->hidden_bytes == 0) {
        *end -= hidden;
        fill(*end + reserve_bytes, hidden / sizeof(uintptr_t), false);
        *cut = (struct cut){*field_of(thread, layout.tlab.start), *end, hidden};
    }
}

size_t tlab_cut_hidden_bytes(void)
{
    const struct cut *cut = pthread_getspecific(cut_key);
    return cut != NULL ? cut->hidden_bytes : 0;
}

/* If a collection has taken the TLAB away meanwhile, its end is 0. */
void tlab_cut_undo(uintptr_t thread)
{
    struct cut *cut = pthread_getspecific(cut_key);
    if (cut == NULL) {
        return;
    }
    uintptr_t *end = field_of(thread, layout.tlab.end);
    if (*end == cut->end && *field_of(thread, layout.tlab.start) == cut->start) {
        *end += cut->hidden_bytes;
    }
    cut->hidden_bytes = 0;
}

void *tlab_allocate(uintptr_t thread, size_t bytes)
{
    uintptr_t *top = field_of(thread, layout.tlab.top);
    uintptr_t object = *top;
    if (bytes > *field_of(thread, layout.tlab.end) - object) {
        return NULL;
    }
    *top = object + bytes;
    return (void *)object;
}
