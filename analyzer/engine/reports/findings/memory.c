/* Findings about allocation and the live heap. */
#include "analyzer/engine/reports/findings/finding.h"

#include "analyzer/engine/reports/growth.h"

#include <math.h>
#include <string.h>

/* Where each finding starts. */
#define OUTSIDE_TLAB_PERCENT 10.0
#define OUTSIDE_TLAB_BYTES_PER_SECOND 10e6
#define LARGE_OBJECT_BYTES 50e3
#define GROWTH_BYTES 10e6

enum {
    ENOUGH_SITE_SAMPLES = 10,
    ENOUGH_SNAPSHOTS = 3
};

static struct finding judge_outside_tlab(const struct inquiry *inquiry, const struct tree *tree)
{
    const struct node *root = tree->nodes.items;
    const struct node *site = NULL;
    for (size_t rank = 0; rank < root->child_count; rank++) {
        const struct node *side = tree_child_at(tree, root, rank);
        bool is_outside =
            strcmp(tree_name(tree, side), KNOWN_STRINGS[tlab_string(TLAB_OUTSIDE)]) == 0;
        site = is_outside ? tree_child_at(tree, side, 0) : site;
    }
    if (!site) {
        return NOTHING;
    }
    const struct tally *sum = site->total;
    double percent = percent_of(sum->value, root->total->value);
    double rate = sum->value / inquiry->seconds;
    if (percent < OUTSIDE_TLAB_PERCENT || rate < OUTSIDE_TLAB_BYTES_PER_SECOND ||
        sum->samples < ENOUGH_SITE_SAMPLES || sum->value < LARGE_OBJECT_BYTES * sum->count) {
        return NOTHING;
    }
    return (struct finding){
        "outside_tlab",
        UNKNOWN_COST,
        arena_format(inquiry->arena, "%s allocates large objects", tree_name(tree, site)),
        arena_format(inquiry->arena, "%s/s outside TLABs, %.0f%% of all allocation; mostly %s.",
                     as_size(rate).text, percent, tree_name(tree, tree_child_at(tree, site, 0))),
        "top",
        " --tlab outside --by site"};
}

struct finding find_outside_tlab(const struct inquiry *inquiry)
{
    static const struct dimension *const LEVELS[] = {&BY_TLAB, &BY_OWN, &BY_CLASS};
    if (!(inquiry->outside_tlab_percent >= OUTSIDE_TLAB_PERCENT)) {
        return NOTHING; /* no site has more than all of them */
    }
    return judge_groups(inquiry, METRIC_ALLOC, LEVELS, COUNT_OF(LEVELS), judge_outside_tlab);
}

static struct finding judge_live_growth(const struct inquiry *inquiry)
{
    size_t count;
    size_t snapshots;
    struct view live = view_with_metric(inquiry->view, METRIC_LIVE);
    const struct growth *growths =
        growth_measure(&live, &BY_OWN, &count, &snapshots, inquiry->arena);
    for (size_t i = 0; i < count && snapshots >= ENOUGH_SNAPSHOTS; i++) {
        const struct growth *growth = &growths[i];
        double rise = growth->last.value - growth->first.value;
        if (growth->is_significant && growth->is_growing_still && rise >= GROWTH_BYTES) {
            return (struct finding){
                "live_growth",
                UNKNOWN_COST,
                arena_format(inquiry->arena, "The live heap grows at %s", growth->name),
                arena_format(inquiry->arena, "Its objects grew from %s to %s, at %s/s.",
                             as_size(growth->first.value).text, as_size(growth->last.value).text,
                             as_size(growth->bytes_per_second).text),
                "top",
                " --growing --by own"};
        }
    }
    return NOTHING;
}

struct finding find_live_growth(const struct inquiry *inquiry)
{
    return find_for_any_request(inquiry, judge_live_growth);
}
