#include "analyzer/engine/reports/findings/finding.h"

struct finding judge_groups(const struct inquiry *inquiry, enum metric metric,
                            const struct dimension *const *levels, size_t level_count,
                            struct finding (*judge)(const struct inquiry *inquiry,
                                                    const struct tree *tree))
{
    struct view view = view_with_metric(inquiry->view, metric);
    struct tree tree;
    struct finding finding = NOTHING;
    if (tree_of_groups(&tree, &view, levels, level_count) && tree.nodes.count > 1 &&
        inquiry->seconds > 0 && metric_unit(view.model, metric) != UNIT_COUNT) {
        finding = judge(inquiry, &tree);
    }
    inquiry->arena->failed |= tree.arena.failed;
    tree_release(&tree);
    return finding;
}
