#include "agent/writer/recording.h"

#include "agent/core/handler/clock.h"

int64_t recording_ms(const struct recording *recording, int64_t time_ns)
{
    return time_ns > recording->start_ns ? (time_ns - recording->start_ns) / NS_PER_MILLISECOND : 0;
}

void recording_add(struct recording *recording, const struct sample_labels *labels,
                   struct stack *stack, struct sample_event event)
{
    stacks_refresh(&recording->stacks, stack);
    if (!samples_add_again(&recording->samples, stack->latest, labels, event)) {
        stack->latest =
            samples_add(&recording->samples, labels, stack->locations, stack->depth, event);
    }
    recording_count_loss(recording, stack);
}

void recording_count_loss(struct recording *recording, const struct stack *stack)
{
    if (stack->markers != 0) {
        recording->losses[__builtin_ctz(stack->markers)]++;
    }
}

void recording_clear(struct recording *recording)
{
    samples_clear(&recording->samples);
    table_clear(&recording->stacks.table);
    symbolizer_forget(&recording->symbolizer);
    dictionary_forget(&recording->dictionary);
    batch_clear(&recording->dictionary.batch);
}
