#include "agent/writer/pauses.h"

static const struct {
    Pprof__PauseKind kind;
    const char *frame;
} kinds[] = {
    [PAUSE_UNKNOWN] = {PPROF__PAUSE_KIND__PAUSE_KIND_UNKNOWN, "GC pause"},
    [PAUSE_YOUNG] = {PPROF__PAUSE_KIND__PAUSE_KIND_YOUNG, "young GC"},
    [PAUSE_FULL] = {PPROF__PAUSE_KIND__PAUSE_KIND_FULL, "full GC"},
    [PAUSE_CYCLE] = {PPROF__PAUSE_KIND__PAUSE_KIND_CYCLE, "concurrent cycle pause"},
};

static void add_sample(struct recording *recording, const struct pause *pause)
{
    const Pprof__FunctionKind frame_kind = PPROF__FUNCTION_KIND__FUNCTION_KIND_STUB;
    uint32_t locations[2];
    size_t depth = 0;
    if (pause->cause[0] != '\0') {
        locations[depth++] =
            dictionary_label_frame(&recording->dictionary, pause->cause, frame_kind);
    }
    locations[depth++] =
        dictionary_label_frame(&recording->dictionary, kinds[pause->kind].frame, frame_kind);
    samples_add(&recording->samples, &(struct sample_labels){.kind = EVENT_GC_PAUSE}, locations,
                depth, (struct sample_event){.amount = (uint64_t)pause->length_ns, .count = 1});
}

void pause_write(struct recording *recording, const struct pause *pause)
{
    static const char *const names[GENERATION_COUNT] = {"young", "old"};
    struct dictionary *dictionary = &recording->dictionary;
    Pprof__Generation generations[GENERATION_COUNT];
    Pprof__Generation *list[GENERATION_COUNT];
    Pprof__GcPause out = PPROF__GC_PAUSE__INIT;
    /* A pause belongs to the file in which it ends. */
    out.start_ns =
        pause->start_ns > recording->start_ns ? pause->start_ns - recording->start_ns : 0;
    out.length_ns = pause->length_ns;
    out.kind = kinds[pause->kind].kind;
    out.cause = dictionary_string(dictionary, pause->cause);
    out.time_to_safepoint_ns = pause->time_to_safepoint_ns;
    out.generation = list;
    for (int i = 0; pause->has_generations && i < GENERATION_COUNT; i++) {
        generations[i] = (Pprof__Generation)PPROF__GENERATION__INIT;
        generations[i].name = dictionary_string(dictionary, names[i]);
        generations[i].used_before_bytes = (uint64_t)pause->generations[i].used_before;
        generations[i].used_after_bytes = (uint64_t)pause->generations[i].used_after;
        generations[i].committed_bytes = (uint64_t)pause->generations[i].committed;
        list[out.n_generation++] = &generations[i];
    }
    DICTIONARY_ADD(dictionary, BATCH_REST, gc_pause, &out);
    add_sample(recording, pause);
}
