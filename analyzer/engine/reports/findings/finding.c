#include "analyzer/engine/reports/findings/finding.h"

#include <string.h>

const char *finding_command(const struct view *view, const struct finding *finding,
                            struct arena *arena)
{
    if (strcmp(finding->command, COMMAND_RECORD) == 0) {
        return arena_format(arena, "jvmprof " COMMAND_RECORD "%s", finding->flags);
    }
    return arena_format(arena, "jvmprof %s %s%s", finding->command, view_argument(view, arena),
                        finding->flags);
}

struct finding judge_groups(const struct inquiry *inquiry, enum metric metric,
                            const struct dimension *const *levels, size_t level_count,
                            struct finding (*judge)(const struct inquiry *inquiry,
                                                    const struct tree *tree))
{
    struct view view = view_with_metric(inquiry->view, metric);
    struct tree tree;
    struct finding finding = NOTHING;
    if (tree_of_groups(&tree, &view, levels, level_count) && tree.nodes.count > 1 &&
        inquiry->seconds > 0 && metric_unit(view.model, metric) == metric_usual_unit(metric)) {
        finding = judge(inquiry, &tree);
    }
    inquiry->arena->failed |= tree.arena.failed;
    tree_release(&tree);
    return finding;
}

struct finding find_for_any_request(const struct inquiry *inquiry, finder *find)
{
    if (!view_selects_requests(inquiry->view)) {
        return find(inquiry);
    }
    struct view view = view_of_any_request(inquiry->view, inquiry->arena);
    struct inquiry wider = *inquiry;
    wider.view = &view;
    struct finding finding = find(&wider);
    if (finding.kind) {
        finding.evidence =
            arena_format(inquiry->arena, "%s This is not narrowed by request.", finding.evidence);
    }
    return finding;
}

struct view view_through_functions(const struct view *view, bool (*is_wanted)(const char *name),
                                   struct arena *arena)
{
    const struct model *model = view->model;
    bool *wanted = ARENA_NEW(arena, bool, model->functions.keys.count);
    struct stack *stacks = ARENA_NEW(arena, struct stack, model->stacks.keys.count);
    bool wants_any = false;
    for (uint32_t id = 0; wanted && id < model->functions.keys.count; id++) {
        wanted[id] = is_wanted(model_text(model, model_function_at(model, id)->name));
        wants_any |= wanted[id];
    }
    for (uint32_t id = 0; wants_any && stacks && id < model->stacks.keys.count; id++) {
        struct stack recorded = model_stack_at(model, id);
        for (size_t i = 0; i < recorded.depth; i++) {
            if (wanted[model_frame_at(model, recorded.frames[i])->function]) {
                stacks[id] = view_stack(view, id);
                break;
            }
        }
    }
    struct view narrowed = *view;
    narrowed.stacks = stacks;
    return narrowed;
}
