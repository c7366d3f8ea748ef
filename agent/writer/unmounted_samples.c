#include "agent/writer/unmounted_samples.h"

#include "profile/virtual_threads.h"

static const char *const state_names[] = {
    [UNMOUNTED_RUNNABLE] = "running",  [UNMOUNTED_BLOCKED] = "blocked",
    [UNMOUNTED_WAITING] = "waiting",   [UNMOUNTED_PARKED] = "parked",
    [UNMOUNTED_SLEEPING] = "sleeping", [UNMOUNTED_IO] = "io",
};

void unmounted_sample_write(struct request_samples *samples, const struct event *event,
                            struct stack *stack)
{
    struct recording *recording = samples->recording;
    if (recording->is_stalled) {
        recording->losses[MARKER_WRITE_FAILED]++;
        return;
    }
    struct dictionary *dictionary = &recording->dictionary;
    struct sample_labels labels = {.kind = event->kind};
    sample_labels_add(&labels, dictionary->label_keys[LABEL_THREAD],
                      dictionary_string(dictionary, UNMOUNTED_THREADS_NAME));
    if (event->kind == EVENT_WALL) {
        sample_labels_add(&labels, dictionary->label_keys[LABEL_STATE],
                          dictionary_string(dictionary, state_names[event->detail]));
    } else {
        sample_labels_add(&labels, dictionary->label_keys[LABEL_CLASS],
                          dictionary_class(dictionary, event_extra(event), event->extra_size));
    }
    request_samples_add(samples, event->context, &labels, stack,
                        (struct sample_event){.time_ms = recording_ms(recording, event->time_ns),
                                              .amount = event->amount,
                                              .count = event->count});
}
