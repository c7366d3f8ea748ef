/*
 * After a pick, JDK 11 draws the distance to the next, and takes a carry off it unless it is
 * shorter than that. So short distances come up twice, and objects of about an interval's size read
 * up to 30% too high. The chance of each pick is therefore worked out from the one before it.
 *
 * It also stops sampling for the rest of a TLAB after an object has gone outside it.
 */
#include "agent/samplers/jdk11_sampler.h"

#include "agent/core/chance.h"

/* In proportion to the chance that the next pick lies beyond `distance`. All are in intervals. */
static double beyond(double distance, double carry)
{
    double unpicked = 1 - chance_of_hit(distance);
    double uncarried = 1 - chance_of_hit(carry);
    return unpicked * uncarried + (distance < carry ? unpicked - uncarried : 0);
}

/* Inside a TLAB it is the whole object. Outside it is the part after the pick, here in the mean. */
static double carry_of(enum tlab_side side, double length)
{
    return side == TLAB_INSIDE ? length : length / chance_of_hit(length) - 1;
}

double jdk11_sampler_note_pick(struct thread_slot *slot, enum tlab_side side, uint64_t size,
                               double interval_bytes)
{
    if (side == TLAB_OUTSIDE) {
        /* On reaching the point, the JVM counts about half an interval whatever the distance. */
        tlab_set_sample_point(slot->java.env, (size_t)interval_bytes / 2);
    }
    struct pick_mark last = slot->pick;
    uint64_t end_bytes = thread_tlab_usage(slot->java.address).allocated_bytes;
    double length = (double)size / interval_bytes;
    double distance = (double)(end_bytes - size - last.end_bytes) / interval_bytes;
    slot->pick = (struct pick_mark){end_bytes, carry_of(side, length)};
    double before = distance < last.carry ? beyond(distance, last.carry) : 0;
    return before > 0 ? 1 - beyond(distance + length, last.carry) / before : chance_of_hit(length);
}
