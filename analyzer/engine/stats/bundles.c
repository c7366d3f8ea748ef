#include "analyzer/engine/stats/bundles.h"

#include <stdlib.h>
#include <string.h>

/* Bounds the memory where few samples are alike. */
enum {
    MAX_OTHER_BUNDLES = 1 << 17
};

void bundles_start(struct bundles *bundles, struct namer *namers, size_t namer_count)
{
    const struct model *model = namers->view->model;
    *bundles = (struct bundles){
        .context_kinds = ARENA_NEW(namers->arena, uint32_t, model->contexts.keys.count),
        .namers = namers,
        .namer_count = namer_count,
    };
    for (size_t i = 0; i < namer_count; i++) {
        bundles->goes_by_stack |= namers[i].dimension->of_frame != NULL;
        bundles->goes_by_size |= namers[i].dimension->range_of != NULL;
    }
    bundles->direct_count = (bundles->goes_by_stack ? model->stacks : model->contexts).keys.count;
    namers->arena->failed |= !ARRAY_RESERVE(&bundles->sums, bundles->direct_count);
}

/* The kind that stands for `kind` together with one more part of a name. */
static uint32_t refine_kind(struct bundles *bundles, uint32_t kind, uint32_t part)
{
    uint32_t position = key_index_add(&bundles->kinds, key_of_pair(kind, part));
    bundles->namers->arena->failed |= position == NO_POSITION;
    return position + 2;
}

/* Contexts are of one kind if, with any one stack and size, they have the same names. */
static uint32_t find_kind(struct bundles *bundles, uint32_t context)
{
    uint32_t kind = 1;
    for (size_t i = 0; i < bundles->namer_count; i++) {
        kind = refine_kind(bundles, kind, namer_context_part(&bundles->namers[i], context));
    }
    bundles->context_kinds[context] = kind;
    return kind;
}

static uint32_t kind_with_size(struct bundles *bundles, uint32_t kind, struct sample sample)
{
    for (size_t i = 0; i < bundles->namer_count; i++) {
        const struct namer *namer = &bundles->namers[i];
        if (namer->dimension->range_of) {
            kind = refine_kind(bundles, kind, (uint32_t)namer->dimension->range_of(namer, &sample));
        }
    }
    return kind;
}

/* Returns NULL if memory ran out. */
static struct bundle *other_bundle(struct bundles *bundles, uint32_t kind, uint32_t stack)
{
    uint32_t position = key_index_add(&bundles->others, key_of_pair(kind, stack));
    size_t id = bundles->direct_count + position;
    if (position == NO_POSITION ||
        (id == bundles->sums.count && !ARRAY_APPEND(&bundles->sums, (struct bundle){0}))) {
        bundles->namers->arena->failed = true;
        return NULL;
    }
    return &bundles->sums.items[id];
}

bool bundles_fill(struct bundles *bundles, struct cursor *cursor)
{
    if (bundles->namers->arena->failed || cursor_is_at_end(cursor)) {
        return false;
    }
    key_index_release(&bundles->others);
    bundles->sums.count = bundles->direct_count;
    memset(bundles->sums.items, 0, bundles->direct_count * sizeof(struct bundle));

    bool has_samples = false;
    struct cursor walk = *cursor; /* a copy can stay in registers */
    struct sample sample;
    while (bundles->others.count < MAX_OTHER_BUNDLES && cursor_next(&walk, &sample)) {
        uint32_t context = walk.events->context[sample.index];
        uint32_t kind = bundles->context_kinds[context];
        kind = kind ? kind : find_kind(bundles, context);
        kind = bundles->goes_by_size ? kind_with_size(bundles, kind, sample) : kind;
        uint32_t direct = bundles->goes_by_stack ? sample.stack : context;
        struct bundle *bundle = &bundles->sums.items[direct];
        if (bundle->kind != kind && bundle->kind != 0) {
            bundle = other_bundle(bundles, kind, sample.stack);
            if (!bundle) {
                return false;
            }
        }
        struct tally tally = tally_of(&walk, &sample);
        tally_add(&bundle->tally, &tally);
        bundle->kind = kind;
        bundle->index = sample.index;
        bundle->cause = sample.cause;
        has_samples = true;
    }
    *cursor = walk;
    return has_samples;
}

struct sample bundle_sample(const struct bundle *bundle, const struct cursor *cursor)
{
    const struct events *events = cursor->events;
    return (struct sample){
        .index = bundle->index,
        .cause = bundle->cause,
        .stack = events->stack[bundle->index],
        .context = model_context_at(cursor->view->model, events->context[bundle->index]),
    };
}

void bundles_release(struct bundles *bundles)
{
    free(bundles->sums.items);
    key_index_release(&bundles->others);
    key_index_release(&bundles->kinds);
}
