/* Turns the names of a selection into the tables of a view. */
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/view.h"
#include "base/suggestions.h"

#include <regex.h>
#include <string.h>

enum subject {
    SUBJECT_THREAD,
    SUBJECT_CLASS,
    SUBJECT_METHOD,
    SUBJECT_SCOPE, /* of a function: itself, its class, a package above it, or its binary */
};

static const char *const SUBJECT_NAMES[] = {"thread", "class", "method",
                                            "package, class or method"};

struct matcher {
    const struct model *model;
    enum subject subject;
    const char *wanted;
    const regex_t *pattern; /* NULL for a literal name */
    struct arena *arena;
};

/* Threads are matched by thread, classes by context, and the rest by function. */
static size_t subject_count(const struct model *model, enum subject subject)
{
    if (subject == SUBJECT_THREAD) {
        return model->threads.count;
    }
    return subject == SUBJECT_CLASS ? model->contexts.keys.count : model->functions.keys.count;
}

static const char *subject_name(const struct model *model, enum subject subject, uint32_t id)
{
    if (subject == SUBJECT_THREAD) {
        return model_text(model, model->threads.items[id].name);
    }
    return model_text(model, subject == SUBJECT_CLASS ? model_context_at(model, id)->class_name
                                                      : model_function_at(model, id)->name);
}

static bool matches(const struct matcher *matcher, uint32_t id)
{
    const struct model *model = matcher->model;
    const char *name = subject_name(model, matcher->subject, id);
    const char *wanted = matcher->wanted;
    if (matcher->pattern) {
        return regexec(matcher->pattern, name, 0, NULL, 0) == 0;
    }
    if (matcher->subject == SUBJECT_THREAD) {
        return strcmp(name, wanted) == 0 || strcmp(name_pool(matcher->arena, name), wanted) == 0;
    }
    if (matcher->subject == SUBJECT_SCOPE) {
        const char *binary = model_text(model, model_function_at(model, id)->binary);
        if (name_is_within(name, wanted) || (*binary && !strcmp(name_of_file(binary), wanted))) {
            return true;
        }
    }
    return name_ends_with(name, wanted);
}

static bool complain(const struct matcher *matcher, struct error *error)
{
    struct suggestions near = {.wanted = matcher->wanted};
    for (uint32_t id = 0; id < subject_count(matcher->model, matcher->subject); id++) {
        suggestions_offer(&near, subject_name(matcher->model, matcher->subject, id));
    }
    bool looks_like_pattern = !matcher->pattern && !near.count && strpbrk(near.wanted, "*|^\\");
    return error_set(error, NULL, "no %s in the samples matches '%s'%s",
                     SUBJECT_NAMES[matcher->subject], matcher->wanted,
                     looks_like_pattern ? "; add --regex for a pattern" : suggestions_text(&near));
}

/* Marks what one name matches. A name that matches nothing sets `*lacks_a_name` and `error`. */
static bool mark(struct matcher matcher, bool uses_patterns, bool *marks, bool *lacks_a_name,
                 struct error *error)
{
    regex_t pattern;
    if (uses_patterns) {
        int status = regcomp(&pattern, matcher.wanted, REG_EXTENDED | REG_NOSUB);
        if (status != 0) {
            char cause[ERROR_TEXT_SIZE / 2];
            regerror(status, &pattern, cause, sizeof cause);
            return error_usage(error, "bad pattern '%s': %s", matcher.wanted, cause);
        }
        matcher.pattern = &pattern;
    }
    bool has_match = false;
    for (uint32_t id = 0; id < subject_count(matcher.model, matcher.subject); id++) {
        if (matches(&matcher, id)) {
            marks[id] = has_match = true;
        }
    }
    if (!has_match) {
        *lacks_a_name = true;
        complain(&matcher, error);
    }
    if (uses_patterns) {
        regfree(&pattern);
    }
    return true;
}

/* A table of what any of the names matches; NULL on failure. */
static bool *mark_all(struct view *view, enum subject subject, struct name_list names,
                      struct arena *arena, struct error *error)
{
    bool *marks = ARENA_NEW(arena, bool, subject_count(view->model, subject));
    if (!marks) {
        error_out_of_memory(error);
    }
    for (size_t i = 0; marks && i < names.count; i++) {
        struct matcher matcher = {view->model, subject, names.items[i], NULL, arena};
        if (!mark(matcher, view->selection->uses_patterns, marks, &view->lacks_a_name, error)) {
            return NULL;
        }
    }
    return marks;
}

/* Keeps only the exact name if there is one. Otherwise the matches must share one name. */
static bool narrow_to_one(const struct model *model, const char *name, bool *marks,
                          struct error *error)
{
    struct suggestions candidates = {.wanted = name};
    bool has_exact = false;
    for (uint32_t id = 0; id < model->functions.keys.count; id++) {
        if (marks[id]) {
            suggestions_offer(&candidates, subject_name(model, SUBJECT_METHOD, id));
            has_exact |= strcmp(subject_name(model, SUBJECT_METHOD, id), name) == 0;
        }
    }
    for (uint32_t id = 0; has_exact && id < model->functions.keys.count; id++) {
        marks[id] &= strcmp(subject_name(model, SUBJECT_METHOD, id), name) == 0;
    }
    return has_exact || candidates.count < 2 ||
           error_set(error, NULL, "several methods match '%s'%s", name,
                     suggestions_text(&candidates));
}

static bool *mark_method(struct view *view, const char *name, struct arena *arena,
                         struct error *error)
{
    bool is_literal = !view->selection->uses_patterns;
    name = is_literal ? name_as_pasted(arena, name) : name;
    bool *marks = mark_all(view, SUBJECT_METHOD, (struct name_list){&name, 1}, arena, error);
    return marks && (!is_literal || narrow_to_one(view->model, name, marks, error)) ? marks : NULL;
}

const bool *view_find_method(const struct view *view, const char *name, struct arena *arena,
                             struct error *error)
{
    struct view scratch = *view;
    scratch.lacks_a_name = false;
    const bool *marks = mark_method(&scratch, name, arena, error);
    return scratch.lacks_a_name ? NULL : marks;
}

static bool select_contexts(struct view *view, struct arena *arena, struct error *error)
{
    const struct selection *selection = view->selection;
    const bool *threads = mark_all(view, SUBJECT_THREAD, selection->threads, arena, error);
    bool *keeps = threads ? mark_all(view, SUBJECT_CLASS, selection->classes, arena, error) : NULL;
    for (uint32_t id = 0; keeps && id < view->model->contexts.keys.count; id++) {
        const struct context *context = model_context_at(view->model, id);
        keeps[id] = (keeps[id] || !selection->classes.count) &&
                    (threads[context->thread] || !selection->threads.count) &&
                    (!selection->tlab || selection->tlab == context->tlab);
    }
    view->keeps_context = keeps;
    return keeps != NULL;
}

enum frame_role {
    ROLE_ROOT = 1 << 0,
    ROLE_DROPPED = 1 << 1,
    ROLE_JAVA = 1 << 2,
    ROLE_NOT_JAVA = 1 << 3, /* dropped if the stack has a Java frame */
};

static uint8_t *assign_roles(struct view *view, struct arena *arena, struct error *error)
{
    const struct model *model = view->model;
    const struct selection *selection = view->selection;
    const bool *hidden = mark_all(view, SUBJECT_SCOPE, selection->hide, arena, error);
    const bool *own = mark_all(view, SUBJECT_SCOPE, selection->own, arena, error);
    const bool *root = selection->root ? mark_method(view, selection->root, arena, error) : NULL;
    const bool *subject =
        selection->subject ? mark_method(view, selection->subject, arena, error) : NULL;
    if (!hidden || !own || (selection->root && !root) || (selection->subject && !subject)) {
        return NULL;
    }
    uint8_t *roles = ARENA_NEW(arena, uint8_t, model->frames.keys.count);
    for (uint32_t frame = 0; roles && frame < model->frames.keys.count; frame++) {
        uint32_t function = model_frame_at(model, frame)->function;
        uint32_t kind = model_function_at(model, function)->kind;
        if (root && root[function]) {
            roles[frame] = ROLE_ROOT;
        } else if (subject && subject[function]) {
            roles[frame] = 0;
        } else if (hidden[function] || (selection->own.count && !own[function])) {
            roles[frame] = ROLE_DROPPED;
        } else if (selection->is_java_only && (kind == FUNCTION_NATIVE || kind == FUNCTION_STUB)) {
            roles[frame] = ROLE_NOT_JAVA;
        }
        roles[frame] |= kind == FUNCTION_JAVA ? ROLE_JAVA : 0;
    }
    return roles;
}

static struct stack cut_stack(struct stack stack, const uint8_t *roles, bool needs_root,
                              struct arena *arena)
{
    static const uint32_t ALL_HIDDEN[] = {HIDDEN_FRAME};
    while (needs_root && stack.depth > 0 && !(roles[stack.frames[stack.depth - 1]] & ROLE_ROOT)) {
        stack.depth--;
    }
    unsigned present = 0;
    for (size_t i = 0; i < stack.depth; i++) {
        present |= roles[stack.frames[i]];
    }
    unsigned dropped = ROLE_DROPPED | (present & ROLE_JAVA ? ROLE_NOT_JAVA : 0);
    uint32_t *frames = present & dropped ? ARENA_NEW(arena, uint32_t, stack.depth) : NULL;
    if (!frames) {
        return stack;
    }
    size_t depth = 0;
    for (size_t i = 0; i < stack.depth; i++) {
        if (!(roles[stack.frames[i]] & dropped)) {
            frames[depth++] = stack.frames[i];
        }
    }
    return depth ? (struct stack){frames, depth} : (struct stack){ALL_HIDDEN, 1};
}

static bool select_stacks(struct view *view, struct arena *arena, struct error *error)
{
    const struct selection *selection = view->selection;
    if (!selection->root && !selection->hide.count && !selection->own.count &&
        !selection->is_java_only) {
        return true;
    }
    const uint8_t *roles = assign_roles(view, arena, error);
    size_t count = view->model->stacks.keys.count;
    struct stack *stacks = roles ? ARENA_NEW(arena, struct stack, count) : NULL;
    for (uint32_t id = 0; stacks && id < count; id++) {
        stacks[id] = cut_stack(model_stack_at(view->model, id), roles, selection->root, arena);
    }
    view->stacks = stacks;
    return arena->failed ? error_out_of_memory(error) : stacks != NULL;
}

bool view_open(struct view *view, const struct model *model, const struct selection *selection,
               struct arena *arena, struct error *error)
{
    *view = (struct view){
        .model = model,
        .selection = selection,
        .metric = selection->metric,
        .window = model->extent,
        .states = selection->states ? selection->states : ~0U,
        .input = "",
    };
    if (!select_contexts(view, arena, error) || !select_stacks(view, arena, error)) {
        view->lacks_a_name = false;
        return false;
    }
    return !view->lacks_a_name;
}
