#include "agent/hotspot/warm_up.h"

#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/vm_tables.h"

static const void *loaded_classes, *loaded_shared_classes, *compilations;
static uintptr_t deoptimizations;
static struct warm_up_counts last;

static struct warm_up_counts read_totals(void)
{
    /* JDK 8 starts its compilers, and makes their counters, after it has started agents. */
    if (compilations == NULL) {
        compilations = perf_counter_find("sun.ci.totalCompiles");
    }
    return (struct warm_up_counts){
        perf_counter_read(loaded_classes) + perf_counter_read(loaded_shared_classes),
        perf_counter_read(compilations),
        deoptimizations != 0 ? *(const volatile uint32_t *)deoptimizations : 0,
    };
}

void warm_up_start(void)
{
    /* No performance counter has these. The first cell of this histogram is their total. */
    static const char *const HISTOGRAM[] = {"_ZN14Deoptimization20_deoptimization_histE"};
    if (deoptimizations == 0) {
        vm_symbols_find(HISTOGRAM, &deoptimizations, 1);
    }
    loaded_classes = perf_counter_find("java.cls.loadedClasses");
    loaded_shared_classes = perf_counter_find("java.cls.sharedLoadedClasses");
    last = read_totals();
}

struct warm_up_counts warm_up_take(void)
{
    struct warm_up_counts before = last;
    last = read_totals();
    return (struct warm_up_counts){
        loaded_classes != NULL ? last.loaded_classes - before.loaded_classes : -1,
        compilations != NULL ? last.compilations - before.compilations : -1,
        deoptimizations != 0 ? (uint32_t)(last.deoptimizations - before.deoptimizations)
                             : INT64_C(-1),
    };
}
