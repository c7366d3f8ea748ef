#include "jfr/plan.h"

#include <string.h>

void jfr_plan_init(struct jfr_plan *plan, const struct jfr_type *type, const char *const *names,
                   size_t count)
{
    *plan = (struct jfr_plan){.type = type};
    memset(plan->slot_of_step, JFR_PLAN_MAX_SLOTS, sizeof(plan->slot_of_step));
    for (size_t slot = 0; slot < count; slot++) {
        const struct jfr_field *field = names[slot] ? jfr_type_field(type, names[slot]) : NULL;
        if (!field || !field->is_integer || field - type->fields >= JFR_PLAN_MAX_STEPS) {
            continue;
        }
        size_t step = (size_t)(field - type->fields);
        plan->fields[slot] = field;
        plan->slot_of_step[step] = (uint8_t)slot;
        if (step >= plan->step_count) {
            plan->step_count = step + 1;
        }
    }
}
