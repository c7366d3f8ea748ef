#include "analyzer/engine/select/cause.h"

#include "analyzer/engine/select/names.h"
#include "profile/lock_classes.h"

#include <string.h>

/* How far from the leaf the lock's own method can be, above the park and any native frames. */
enum {
    MAX_FRAMES_IN_LOCK = 16
};

const struct cause_description CAUSES[CAUSE_COUNT] = {
    [CAUSE_CPU] = {"cpu", "of CPU"},
    [CAUSE_RUNNABLE] = {"runnable", "waiting for a CPU"},
    [CAUSE_GC] = {"gc", "in GC pauses"},
    [CAUSE_SAFEPOINT] = {"safepoint", "in other safepoints"},
    [CAUSE_LOCK] = {"lock", "for a lock"},
    [CAUSE_IO] = {"io", "for I/O"},
    [CAUSE_SLEEP] = {"sleep", "asleep"},
    [CAUSE_WAIT] = {"wait", "waiting"},
    [CAUSE_UNKNOWN] = {"unknown", "that no sample saw"},
};

static bool is_parked_on_lock(const struct model *model, struct stack stack)
{
    for (size_t i = 0; i < stack.depth && i < MAX_FRAMES_IN_LOCK; i++) {
        const char *method = model_method_name(model, stack.frames[i]);
        if (strstr(method, "$ConditionObject.")) {
            return false;
        }
        if (lock_class_of(method, name_class_length(method))) {
            return true;
        }
    }
    return false;
}

enum cause cause_of_wall_sample(const struct model *model, const struct sample *sample)
{
    static const enum cause CAUSE_OF_STATE[STATE_COUNT] = {
        [STATE_UNKNOWN] = CAUSE_UNKNOWN, [STATE_RUNNING] = CAUSE_CPU,
        [STATE_BLOCKED] = CAUSE_LOCK,    [STATE_WAITING] = CAUSE_WAIT,
        [STATE_PARKED] = CAUSE_WAIT,     [STATE_SLEEPING] = CAUSE_SLEEP,
        [STATE_IO] = CAUSE_IO,
    };
    enum thread_state state = context_state(sample->context);
    bool is_lock =
        state == STATE_PARKED && is_parked_on_lock(model, model_stack_at(model, sample->stack));
    return is_lock ? CAUSE_LOCK : CAUSE_OF_STATE[state];
}
