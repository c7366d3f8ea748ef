#include "analyzer/formats/jfr/repeats.h"

#include <stdlib.h>
#include <string.h>

#include "base/large_pages.h"

#define FIRST_PAIRS 512
#define GROWTH 16
#define MAX_PAIRS ((size_t)1 << 17)
#define CHUNK_BYTES_PER_PAIR 256

bool repeats_grow(struct repeats *repeats, struct raw_samples *samples, size_t chunk_size)
{
    size_t count = repeats->pairs ? repeats->pair_count * GROWTH : FIRST_PAIRS;
    bool may_grow = count < MAX_PAIRS && count * GROWTH <= chunk_size / CHUNK_BYTES_PER_PAIR;

    repeats_finish(repeats);
    repeats->pairs = aligned_alloc(sizeof(*repeats->pairs), count * sizeof(*repeats->pairs));
    if (!repeats->pairs) {
        return false;
    }
    large_pages_advise(repeats->pairs, count * sizeof(*repeats->pairs));
    memset(repeats->pairs, 0, count * sizeof(*repeats->pairs));
    repeats->pair_count = count;
    repeats->shift = (unsigned)__builtin_clzll(count) + 1;
    repeats->samples = samples;
    repeats->room = may_grow ? 2 * count : SIZE_MAX;
    return true;
}

static void hand_over(struct repeats *repeats, const struct repeat *repeat)
{
    if (repeat->count > 0) {
        repeats->samples->samples.items[repeat->sample].repeats = repeat->count;
    }
}

void repeats_note(struct repeats *repeats, struct repeat_pair *pair, const struct repeat_key *key)
{
    size_t sample = repeats->samples->samples.count - 1;

    repeats->room -= repeats->room > 0;
    if (sample <= UINT32_MAX) {
        hand_over(repeats, &pair->older);
        pair->older = pair->newer;
        pair->newer = (struct repeat){*key, (uint32_t)sample, 0};
    }
}

void repeats_finish(struct repeats *repeats)
{
    for (size_t i = 0; repeats->pairs && i < repeats->pair_count; i++) {
        hand_over(repeats, &repeats->pairs[i].newer);
        hand_over(repeats, &repeats->pairs[i].older);
    }
    free(repeats->pairs);
    *repeats = (struct repeats){0};
}
