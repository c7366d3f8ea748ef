/* How the code ran that a CPU sample interrupted: the values of the label `tier`. */
#ifndef PROFILE_TIERS_H
#define PROFILE_TIERS_H

enum tier {
    TIER_UNKNOWN,
    TIER_INTERPRETED,
    TIER_C1,
    TIER_C2,
    TIER_INLINED,  /* into a method from either compiler */
    TIER_NATIVE,   /* no Java code: libraries, the JVM and its stubs */
    TIER_COMPILED, /* by C1 or C2, in an input that does not say which */
    TIER_COUNT,
};

/* Empty for TIER_UNKNOWN, which has no label. */
static inline const char *tier_name(enum tier tier)
{
    static const char *const NAMES[TIER_COUNT] = {"",        "interpreted", "c1",      "c2",
                                                  "inlined", "native",      "compiled"};
    return NAMES[tier];
}

#endif
