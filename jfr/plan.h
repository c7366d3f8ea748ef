/*
 * The fast way to read a struct that comes millions of times: look its fields up once, then take
 * the wanted integers and keys from each in one pass.
 */
#ifndef JFR_PLAN_H
#define JFR_PLAN_H

#include "jfr/metadata.h"
#include "jfr/skip.h"

#define JFR_PLAN_MAX_SLOTS 8
#define JFR_PLAN_MAX_STEPS 32

struct jfr_plan {
    const struct jfr_type *type;
    const struct jfr_field *fields[JFR_PLAN_MAX_SLOTS]; /* NULL where the type has none */
    uint8_t slot_of_step[JFR_PLAN_MAX_STEPS];           /* JFR_PLAN_MAX_SLOTS if unwanted */
    size_t step_count;                                  /* up to the last wanted field */
};

/* As stored: an int is not sign-extended. The last slot takes what is unwanted. */
struct jfr_slots {
    uint64_t values[JFR_PLAN_MAX_SLOTS + 1];
};

/*
 * Gives slot i to the field names[i], if that is not NULL and is an integer or a key among the
 * type's first JFR_PLAN_MAX_STEPS fields. `count` is at most JFR_PLAN_MAX_SLOTS.
 */
void jfr_plan_init(struct jfr_plan *plan, const struct jfr_type *type, const char *const *names,
                   size_t count);

/* Fills the slots that have a field, and leaves the cursor after the last of those fields. */
static inline void jfr_plan_read(const struct jfr_plan *plan, struct jfr_cursor *cursor,
                                 struct jfr_slots *slots)
{
    const struct jfr_field *fields = plan->type->fields;
    /* A copy whose address stays here can live in registers. */
    struct jfr_cursor at = {cursor->next, cursor->end, cursor->failed};

    for (size_t step = 0; step < plan->step_count; step++) {
        if (fields[step].is_integer) {
            slots->values[plan->slot_of_step[step]] = jfr_cursor_integer(&at);
        } else {
            struct jfr_cursor spilled = at;
            jfr_skip_field(&spilled, &fields[step]);
            at.next = spilled.next;
            at.failed = spilled.failed;
        }
    }
    cursor->next = at.next;
    cursor->failed = at.failed;
}

/* After jfr_plan_read, steps over the struct's other fields, to reach an array's next element. */
static inline void jfr_plan_skip_rest(const struct jfr_plan *plan, struct jfr_cursor *cursor)
{
    for (size_t step = plan->step_count; step < plan->type->field_count; step++) {
        jfr_skip_field(cursor, &plan->type->fields[step]);
    }
}

#endif
