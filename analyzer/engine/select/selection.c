/* Turns the names of a selection into the tables of a view. */
#include "analyzer/engine/select/endpoints.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/pools.h"
#include "analyzer/engine/select/view.h"
#include "base/suggestions.h"
#include "profile/format.h"

#include <regex.h>
#include <string.h>

enum subject {
    SUBJECT_THREAD,
    SUBJECT_LABEL,
    SUBJECT_METHOD,
    SUBJECT_SCOPE, /* of a function: itself, its class, a package above it, or its binary */
};

static const char *const SUBJECT_NAMES[] = {"thread", "label", "method",
                                            "package, class or method"};

struct matcher {
    const struct model *model;
    enum subject subject;
    const struct label_filter *filter; /* for SUBJECT_LABEL */
    uint32_t key;                      /* its string, or NO_ID */
    const char *wanted;
    const regex_t *pattern; /* NULL for a literal name */
    bool takes_stars;       /* '*' in a thread's name stands for any text */
    struct arena *arena;
};

/* Threads are matched by thread, labels by context, and the rest by function. */
static size_t subject_count(const struct matcher *matcher)
{
    const struct model *model = matcher->model;
    if (matcher->subject == SUBJECT_THREAD) {
        return model->threads.count;
    }
    return (matcher->subject == SUBJECT_LABEL ? model->contexts : model->functions).keys.count;
}

static const char *function_name(const struct model *model, uint32_t function)
{
    return model_text(model, model_shown_name(model, function));
}

enum {
    SPELLING_COUNT = 3
};

/* A method answers to its name in the JVM, in its source, and with its parameter types. */
static const char *function_spelling(const struct model *model, uint32_t function, size_t which)
{
    struct spelling spelling = model_spelling(model, function);
    const uint32_t names[SPELLING_COUNT] = {model_function_at(model, function)->name, spelling.name,
                                            spelling.long_name};
    return model_text(model, names[which]);
}

static const char *subject_name(const struct matcher *matcher, uint32_t id)
{
    const struct model *model = matcher->model;
    if (matcher->subject == SUBJECT_THREAD) {
        return model_text(model, model->threads.items[id].name);
    }
    if (matcher->subject == SUBJECT_LABEL) {
        return model_text(model, model_label(model, model_context_at(model, id), matcher->key));
    }
    return function_name(model, id);
}

static bool name_matches(const struct matcher *matcher, const char *name)
{
    if (matcher->pattern) {
        return regexec(matcher->pattern, name, 0, NULL, 0) == 0;
    }
    if (matcher->subject == SUBJECT_THREAD) {
        return strcmp(name, matcher->wanted) == 0 ||
               (matcher->takes_stars && name_fits_stars(name, matcher->wanted)) ||
               strcmp(name_exact_pool(matcher->arena, name), matcher->wanted) == 0 ||
               strcmp(name_pool(matcher->arena, name), matcher->wanted) == 0;
    }
    if (matcher->key == KEY_REQUEST && matcher->filter->takes_names) {
        return name_is_request(name, matcher->wanted);
    }
    return matcher->filter && !matcher->filter->takes_names ? strcmp(name, matcher->wanted) == 0
                                                            : name_ends_with(name, matcher->wanted);
}

/* A key may have several values, of which subject_name gives the first. */
static bool later_value_matches(const struct matcher *matcher, const struct context *context)
{
    for (uint32_t i = 1; i < context->label_count; i++) {
        const struct label *label = &context->labels[i];
        if (label->key == matcher->key && label[-1].key == matcher->key &&
            name_matches(matcher, model_text(matcher->model, label->value))) {
            return true;
        }
    }
    return false;
}

static bool function_matches(const struct matcher *matcher, uint32_t id)
{
    const struct model *model = matcher->model;
    bool takes_scopes = matcher->subject == SUBJECT_SCOPE && !matcher->pattern;
    /* A pattern sees parameter types only where they are shown. */
    size_t count =
        matcher->pattern && !model->shows_signatures ? SPELLING_COUNT - 1 : SPELLING_COUNT;
    const char *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *name = function_spelling(model, id, i);
        if (name != previous && (name_matches(matcher, name) ||
                                 (takes_scopes && name_is_within(name, matcher->wanted)))) {
            return true;
        }
        previous = name;
    }
    const char *binary = model_text(model, model_function_at(model, id)->binary);
    return takes_scopes && *binary && strcmp(name_of_file(binary), matcher->wanted) == 0;
}

static bool matches(const struct matcher *matcher, uint32_t id)
{
    const struct model *model = matcher->model;
    if (matcher->subject == SUBJECT_METHOD || matcher->subject == SUBJECT_SCOPE) {
        return function_matches(matcher, id);
    }
    return name_matches(matcher, subject_name(matcher, id)) ||
           (matcher->filter && later_value_matches(matcher, model_context_at(model, id)));
}

static bool complain(const struct matcher *matcher, struct error *error)
{
    if (matcher->key == KEY_REQUEST && !model_has_requests(matcher->model)) {
        return error_set(error, NULL, "no sample belongs to the request '%s': %s", matcher->wanted,
                         why_no_requests(matcher->model));
    }
    if (matcher->filter && !matcher->filter->takes_names && matcher->key == NO_ID) {
        return error_set(error, NULL,
                         "no recording and no sample has the label '%s'; 'jvmprof ls' shows those "
                         "of the recordings",
                         matcher->filter->key);
    }
    struct suggestions near = {.wanted = matcher->wanted};
    for (uint32_t id = 0; id < subject_count(matcher); id++) {
        suggestions_offer(&near, subject_name(matcher, id));
    }
    bool looks_like_pattern = !matcher->pattern && !near.count && strpbrk(near.wanted, "*|^\\");
    return error_set(error, NULL, "no %s in the samples matches '%s'%s",
                     matcher->filter ? matcher->filter->key : SUBJECT_NAMES[matcher->subject],
                     matcher->wanted,
                     looks_like_pattern ? "; add --regex for a pattern" : suggestions_text(&near));
}

static bool mark_matches(const struct matcher *matcher, bool *marks)
{
    bool has_match = false;
    for (uint32_t id = 0; id < subject_count(matcher); id++) {
        if (matches(matcher, id)) {
            marks[id] = has_match = true;
        }
    }
    return has_match;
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
    bool has_match = mark_matches(&matcher, marks);
    /* The name of a pool selects only that pool, though its stars would fit more. */
    if (!has_match && matcher.subject == SUBJECT_THREAD && !uses_patterns) {
        matcher.takes_stars = true;
        has_match = mark_matches(&matcher, marks);
    }
    if (!has_match && (!matcher.filter || matcher.filter->must_match)) {
        *lacks_a_name = true;
        complain(&matcher, error);
    }
    if (uses_patterns) {
        regfree(&pattern);
    }
    return true;
}

/* A table of what any of the names matches; NULL on failure. */
static bool *mark_names(struct view *view, struct matcher matcher, struct name_list names,
                        struct error *error)
{
    bool *marks = ARENA_NEW(matcher.arena, bool, subject_count(&matcher));
    if (!marks) {
        error_out_of_memory(error);
    }
    bool uses_patterns =
        view->selection->uses_patterns && (!matcher.filter || matcher.filter->takes_names);
    for (size_t i = 0; marks && i < names.count; i++) {
        matcher.wanted = names.items[i];
        if (!mark(matcher, uses_patterns, marks, &view->lacks_a_name, error)) {
            return NULL;
        }
    }
    return marks;
}

static bool *mark_all(struct view *view, enum subject subject, struct name_list names,
                      struct arena *arena, struct error *error)
{
    struct matcher matcher = {.model = view->model, .subject = subject, .arena = arena};
    return mark_names(view, matcher, names, error);
}

static bool has_spelling(const struct model *model, uint32_t function, const char *name)
{
    for (size_t i = 0; i < SPELLING_COUNT; i++) {
        if (strcmp(function_spelling(model, function, i), name) == 0) {
            return true;
        }
    }
    return false;
}

/* Keeps only the exact name if there is one. Otherwise the matches must share one name. */
static bool narrow_to_one(const struct model *model, const char *name, bool *marks,
                          struct error *error)
{
    struct suggestions candidates = {.wanted = name};
    bool has_exact = false;
    for (uint32_t id = 0; id < model->functions.keys.count; id++) {
        if (marks[id]) {
            suggestions_offer(&candidates, model_text(model, model_spelling(model, id).name));
            has_exact |= has_spelling(model, id, name);
        }
    }
    for (uint32_t id = 0; has_exact && id < model->functions.keys.count; id++) {
        marks[id] &= has_spelling(model, id, name);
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

void selection_add_filter(struct selection *selection, struct label_filter filter,
                          struct arena *arena)
{
    size_t count = selection->labels.count;
    struct label_filter *items =
        filter.values.count ? ARENA_NEW(arena, struct label_filter, count + 1) : NULL;
    if (items) {
        for (size_t i = 0; i < count; i++) {
            items[i] = selection->labels.items[i];
        }
        items[count] = filter;
        selection->labels = (struct label_filters){items, count + 1};
    }
}

void selection_add_label(struct selection *selection, const char *key, const char *value,
                         struct arena *arena)
{
    struct label_filter filter = {.key = key, .flag = "label", .must_match = true};
    struct label_filters others = selection->labels;
    selection->labels = (struct label_filters){0};
    for (size_t i = 0; i < others.count; i++) {
        if (strcmp(others.items[i].flag, filter.flag) == 0 &&
            strcmp(others.items[i].key, key) == 0) {
            filter.values = others.items[i].values;
        } else {
            selection_add_filter(selection, others.items[i], arena);
        }
    }
    const char **values = ARENA_NEW(arena, const char *, filter.values.count + 1);
    if (values) {
        for (size_t i = 0; i < filter.values.count; i++) {
            values[i] = filter.values.items[i];
        }
        values[filter.values.count] = value;
        filter.values = (struct name_list){values, filter.values.count + 1};
        selection_add_filter(selection, filter, arena);
    }
}

static bool select_contexts(struct view *view, struct arena *arena, struct error *error)
{
    const struct model *model = view->model;
    const struct selection *selection = view->selection;
    const bool *threads = mark_all(view, SUBJECT_THREAD, selection->threads, arena, error);
    const bool *left_out =
        threads ? mark_all(view, SUBJECT_THREAD, selection->not_threads, arena, error) : NULL;
    bool *keeps = ARENA_NEW(arena, bool, model->contexts.keys.count);
    if (!left_out || !keeps) {
        return left_out && error_out_of_memory(error);
    }
    for (uint32_t id = 0; id < model->contexts.keys.count; id++) {
        uint32_t thread = model_context_at(model, id)->thread;
        keeps[id] = (threads[thread] || !selection->threads.count) && !left_out[thread];
    }
    for (size_t i = 0; i < selection->labels.count; i++) {
        const struct label_filter *filter = &selection->labels.items[i];
        struct matcher matcher = {model, SUBJECT_LABEL, filter,
                                  model_find_string(model, filter->key), .arena = arena};
        const bool *marks = mark_names(view, matcher, filter->values, error);
        if (!marks) {
            return false;
        }
        for (uint32_t id = 0; id < model->contexts.keys.count; id++) {
            keeps[id] &= marks[id];
        }
        if (matcher.key == KEY_REQUEST) {
            view->keeps_endpoint = marks;
        }
    }
    view->keeps_context = keeps;
    return true;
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

static struct stack cut_stack(struct stack stack, const uint8_t *roles,
                              const struct selection *selection, struct arena *arena)
{
    static const uint32_t ALL_HIDDEN[] = {HIDDEN_FRAME};
    while (selection->root && stack.depth > 0 &&
           !(roles[stack.frames[stack.depth - 1]] & ROLE_ROOT)) {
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
    return depth || selection->own.count ? (struct stack){frames, depth}
                                         : (struct stack){ALL_HIDDEN, 1};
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
        stacks[id] = cut_stack(model_stack_at(view->model, id), roles, selection, arena);
    }
    view->stacks = stacks;
    return arena->failed ? error_out_of_memory(error) : stacks != NULL;
}

static bool select_causes(struct view *view, struct arena *arena, struct error *error)
{
    const struct selection *selection = view->selection;
    if (!selection->causes && !selection->splits_causes) {
        return true;
    }
    view->causes = causes_of(view->model, arena);
    view->wanted_causes = selection->causes ? selection->causes : ALL_CAUSES;
    view->splits_causes = selection->splits_causes;
    return view->causes || error_out_of_memory(error);
}

bool view_open(struct view *view, const struct model *model, const struct selection *selection,
               struct arena *arena, struct error *error)
{
    *view = (struct view){
        .model = model,
        .selection = selection,
        .metric = selection->metric,
        .window = model->extent,
        .input = "",
    };
    if (!select_contexts(view, arena, error) || !select_stacks(view, arena, error) ||
        !select_causes(view, arena, error)) {
        view->lacks_a_name = false;
        return false;
    }
    if (selection->slower_than.is_set && !model_has_requests(model)) {
        view->lacks_a_name = false;
        return error_set(error, NULL, "--slower-than needs requests: %s", why_no_requests(model));
    }
    view_select_slow(view, arena);
    return !view->lacks_a_name;
}

struct view view_with_every_sample(const struct view *view, struct arena *arena)
{
    struct view whole = view_unfiltered(view, arena);
    whole.causes = view->causes;
    whole.wanted_causes = ALL_CAUSES;
    if (!view->stacks) {
        return whole;
    }
    struct selection rootless = *view->selection;
    rootless.root = NULL;
    struct view cut = *view;
    cut.selection = &rootless;
    cut.stacks = NULL;
    struct error ignored; /* the names were matched when the view was opened */
    size_t count = view->model->stacks.keys.count;
    struct stack *stacks =
        select_stacks(&cut, arena, &ignored) ? ARENA_NEW(arena, struct stack, count) : NULL;
    for (uint32_t id = 0; stacks && id < count; id++) {
        struct stack stack = view_stack(&cut, id);
        stacks[id] = stack.depth > 0 ? stack : model_stack_at(view->model, id);
    }
    whole.stacks = stacks;
    return whole;
}

struct view view_of_any_request(const struct view *view, struct arena *arena)
{
    struct selection *selection = ARENA_NEW(arena, struct selection, 1);
    if (!selection) {
        return *view;
    }
    *selection = *view->selection;
    selection->slower_than = (struct slowness){0};
    selection->labels = (struct label_filters){0};
    for (size_t i = 0; i < view->selection->labels.count; i++) {
        struct label_filter filter = view->selection->labels.items[i];
        if (strcmp(filter.key, FORMAT_LABEL_REQUEST) != 0) {
            selection_add_filter(selection, filter, arena);
        }
    }
    struct view wider = *view;
    wider.selection = selection;
    wider.keeps_request = wider.keeps_endpoint = NULL;
    struct error ignored; /* the names were matched when the view was opened */
    return select_contexts(&wider, arena, &ignored) ? wider : *view;
}
