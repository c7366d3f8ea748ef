/* The finding about a hot method that the JIT compilers never take over. */
#include "analyzer/engine/reports/findings/finding.h"
#include "analyzer/engine/select/sites.h"
#include "profile/tiers.h"

/* A method is queued for compilation after a few milliseconds in the interpreter. One that has
 * spent this much there, and is never seen compiled afterwards, is not waiting for its turn. */
#define MIN_INTERPRETED_NS (0.5 * NS_PER_SECOND)
#define MIN_SAMPLES 25
#define MIN_CPU_PERCENT 5.0
/* With a smaller share of the Java code's time in compiled code, the compilers are off. */
#define MIN_COMPILED_PERCENT 1.0

struct method_time {
    struct tally interpreted; /* since the last sample that found it compiled */
    bool was_compiled;
    uint32_t frame;
};

struct tier_times {
    struct method_time *methods; /* by function */
    double all_ns;
    double interpreted_ns;
    double compiled_ns;
};

static struct tier_times measure(const struct view *cpu, struct arena *arena)
{
    const struct model *model = cpu->model;
    uint32_t interpreted = model_find_string(model, tier_name(TIER_INTERPRETED));
    uint32_t native = model_find_string(model, tier_name(TIER_NATIVE));
    struct tier_times times = {
        .methods = ARENA_NEW(arena, struct method_time, model->functions.keys.count)};
    struct sample sample;
    for (struct cursor cursor = view_cursor(cpu); times.methods && cursor_next(&cursor, &sample);) {
        /* The tier is that of the recorded leaf, whatever the selection hides. */
        uint32_t leaf = model_stack_at(model, sample.stack).frames[0];
        struct method_time *method = &times.methods[model_frame_at(model, leaf)->function];
        uint32_t tier = context_label(sample.context, KEY_TIER);
        times.all_ns += sample.value;
        if (tier == interpreted) {
            struct tally part = tally_of(&cursor, &sample);
            tally_add(&method->interpreted, &part);
            method->frame = leaf;
            times.interpreted_ns += sample.value;
        } else if (tier != STRING_EMPTY && tier != native) {
            *method = (struct method_time){.was_compiled = true};
            times.compiled_ns += sample.value;
        }
    }
    return times;
}

static bool stays_interpreted(const struct model *model, const struct method_time *method,
                              double all_ns)
{
    return method->interpreted.value >= MIN_INTERPRETED_NS &&
           method->interpreted.samples >= MIN_SAMPLES &&
           percent_of(method->interpreted.value, all_ns) >= MIN_CPU_PERCENT &&
           site_is_source_code(model, method->frame);
}

struct finding find_interpreted(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->view->model;
    struct view cpu = view_with_metric(inquiry->view, METRIC_CPU);
    if (model_find_string(model, tier_name(TIER_INTERPRETED)) == NO_ID ||
        metric_unit(model, METRIC_CPU) != UNIT_NANOSECONDS) {
        return NOTHING;
    }
    struct tier_times times = measure(&cpu, inquiry->arena);
    /* A method that is compiled after the window was only warming up. */
    struct view rest = view_with_window(&cpu, (struct span){cpu.window.end_ns, INT64_MAX});
    struct tier_times later = measure(&rest, inquiry->arena);
    const struct method_time *worst = NULL;
    for (size_t id = 0; times.methods && later.methods && id < model->functions.keys.count; id++) {
        const struct method_time *method = &times.methods[id];
        if (!later.methods[id].was_compiled && stays_interpreted(model, method, times.all_ns) &&
            (!worst || method->interpreted.value > worst->interpreted.value)) {
            worst = method;
        }
    }
    if (!worst) {
        return NOTHING;
    }
    bool is_alone = percent_of(times.compiled_ns, times.compiled_ns + times.interpreted_ns) <
                    MIN_COMPILED_PERCENT;
    return (struct finding){
        .kind = "interpreted",
        .cost_ns = worst->interpreted.value,
        .title = arena_format(inquiry->arena, "%s is hot, but stays interpreted",
                              model_method_name(model, worst->frame)),
        .evidence = arena_format(
            inquiry->arena,
            "It took %s, or %.0f%% of the CPU time, and no later sample found it compiled. The JIT "
            "skips "
            "a method with over 8,000 bytes of bytecode (split it, or set "
            "-XX:-DontCompileHugeMethods), and one that CompileCommand excludes.%s",
            as_time(worst->interpreted.value).text,
            percent_of(worst->interpreted.value, times.all_ns),
            is_alone ? " Hardly any code ran compiled, so also look for -Xint or a full code cache."
                     : ""),
        .command = "top",
        .flags = " --by method,tier",
    };
}
