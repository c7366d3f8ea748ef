#include "analyzer/engine/reports/requests/per.h"

#include "analyzer/engine/select/endpoints.h"

#include <string.h>
#include <strings.h>

static bool read_count(const char *word, double *count, struct error *error)
{
    return (quantity_parse(word, UNIT_COUNT, count) && *count > 0 && *word != '0') ||
           error_usage(error,
                       "--per takes 'request', or counts above 0 without separators, such as 2500, "
                       "not '%s'",
                       word);
}

static bool read_in_order(double *counts, size_t count, struct name_list words, struct error *error)
{
    if (words.count != 1 && words.count != count) {
        return error_usage(error,
                           "--per takes one count of requests for all inputs, or %zu in their "
                           "order, without thousands separators",
                           count);
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_count(words.items[words.count > 1 ? i : 0], &counts[i], error)) {
            return false;
        }
    }
    return true;
}

/* What follows "NAME=" at the start of the word, or NULL. */
static const char *value_named(const char *word, const char *name)
{
    size_t length = strlen(name);
    return strncasecmp(word, name, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

static bool read_named(double *counts, size_t count, struct name_list words, struct error *error)
{
    size_t baselines = count - 1;
    size_t before_count = 0;
    size_t after_count = 0;
    for (size_t i = 0; i < words.count; i++) {
        const char *before = value_named(words.items[i], "before");
        const char *after = value_named(words.items[i], "after");
        if (!before && !after) {
            return error_usage(
                error, "--per takes before=N,after=M without thousands separators, not '%s'",
                words.items[i]);
        }
        double number = 0;
        if (!read_count(before ? before : after, &number, error)) {
            return false;
        }
        if (after || before_count < baselines) {
            counts[after ? baselines : before_count] = number;
        }
        *(after ? &after_count : &before_count) += 1;
    }
    for (size_t i = 1; before_count == 1 && i < baselines; i++) {
        counts[i] = counts[0];
    }
    return (after_count == 1 &&
            (before_count == baselines || (before_count == 1 && baselines > 0))) ||
           error_usage(error, "--per takes one after=M%s",
                       baselines ? ", and one before=N for all baselines or for each" : "");
}

bool per_read(struct per *per, struct query *query, size_t count, struct error *error)
{
    struct name_list words = query_list(query, "per");
    *per = (struct per){.is_given = words.count > 0};
    if (words.count == 0 || (words.count == 1 && (!strcasecmp(words.items[0], "request") ||
                                                  !strcasecmp(words.items[0], "req")))) {
        return true;
    }
    per->counts = ARENA_NEW(&query->arena, double, count);
    if (!per->counts) {
        return error_out_of_memory(error);
    }
    return (strchr(words.items[0], '=') ? read_named : read_in_order)(per->counts, count, words,
                                                                      error);
}

bool per_check(const struct per *per, const struct view *views, size_t count, struct error *error)
{
    for (size_t i = 0; per->is_given && !per->counts && i < count; i++) {
        if (!model_has_requests(views[i].model)) {
            return error_set(
                error, views[i].input,
                "it has no requests to divide by, so give their count with --per N; %s",
                why_no_requests(views[i].model));
        }
        if (view_requests(&views[i], NULL).count == 0) {
            return error_set(
                error, views[i].input,
                "no selected request ended in the window, so there is none to divide by%s",
                views[i].model->request_stats.count == 0 ? "; give their count with --per N" : "");
        }
    }
    return true;
}
