#include "analyzer/fleet/filter.h"

#include "analyzer/engine/model/builder.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/window.h"
#include "profile/format.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <time.h>

const struct flag FLEET_FLAGS[] = {
    {"max-read", "SIZE",
     "of a larger selection of recordings, read an even\nspread (default 256MB); 0 reads all", 0},
    {"service", "NAME", "only recordings of this service; repeatable", 0},
    {"version", "NAME", "only recordings of this version; repeatable", 0},
    {"label", "KEY=VALUE",
     "only recordings with this label, host or pid; if\nnone has the key, only samples with it; "
     "repeatable",
     0},
    {"since", "TIME", "from this long ago, as in 7d, or from an ISO time", 0},
    {"until", "TIME", "up to this long ago, or up to an ISO time", 0},
    {"span", "LENGTH", "this much time before --until, or after --since", 0},
    {0},
};

const struct flag RELATIVE_TIME_FLAGS[] = {
    {"latest", NULL, "if the time has no end, end with the last selected recording", 0},
    {"earlier", "LENGTH", "move the time back by this much, and take any version", 0},
    {0},
};

static int64_t now_ns(void)
{
    /* Whole seconds, so that a time that is printed selects the same again. */
    return time(NULL) * NS_PER_SECOND;
}

static bool parse_length(const char *text, int64_t *length_ns)
{
    double length;
    if (!quantity_parse(text, UNIT_NANOSECONDS, &length) ||
        !isalpha((unsigned char)text[strlen(text) - 1])) {
        return false;
    }
    *length_ns = length < (double)MODEL_TIME_LIMIT ? (int64_t)length : MODEL_TIME_LIMIT;
    return true;
}

static bool parse_time(const char *key, const char *text, int64_t *time_ns, struct error *error)
{
    int64_t age_ns = 0;
    if (strcasecmp(text, "now") == 0 || parse_length(text + (*text == '-'), &age_ns)) {
        *time_ns = now_ns() - age_ns;
    } else if (!window_parse_date(text, time_ns)) {
        return error_usage(error, "'%s' is no time for %s; write 90m, 7d, now or %s", text, key,
                           "2025-01-31T14:05:00Z");
    }
    *time_ns = *time_ns > 0 ? model_clamp(*time_ns) : 1;
    return true;
}

/* The strings are copied into the arena. */
static bool add_tag(struct fleet_filter *filter, const char *key, const char *value,
                    struct arena *arena, struct error *error)
{
    if (filter->condition_count == MAX_CONDITIONS) {
        return error_usage(error, "select by at most %d services, versions and labels",
                           MAX_CONDITIONS);
    }
    filter->conditions[filter->condition_count++] =
        (struct tag){arena_format(arena, "%s", key), arena_format(arena, "%s", value)};
    return true;
}

/* `key` is since, until, span, or that of a tag. */
static bool set_condition(struct fleet_filter *filter, const char *key, const char *value,
                          struct arena *arena, struct error *error)
{
    if (strcmp(key, "since") == 0) {
        return parse_time(key, value, &filter->since_ns, error);
    }
    if (strcmp(key, "until") == 0) {
        return parse_time(key, value, &filter->until_ns, error);
    }
    if (strcmp(key, "span") == 0) {
        return (parse_length(value, &filter->span_ns) && filter->span_ns > 0) ||
               error_usage(error, "'%s' is no length for span; write 90m or 7d", value);
    }
    return add_tag(filter, key, value, arena, error);
}

/* Reads KEY=VALUE, or KEY:VALUE as the agent's label= has it. NULL after an error. */
static const char *split_pair(const char *pair, const char **value, struct arena *arena,
                              struct error *error)
{
    pair += strspn(pair, " ");
    int key_length = (int)strcspn(pair, "=:");
    if (key_length == 0 || !pair[key_length]) {
        error_usage(error, "'%s' is no condition; write KEY=VALUE, as in zone=eu-1", pair);
        return NULL;
    }
    *value = pair + key_length + 1;
    return arena_format(arena, "%.*s", key_length, pair);
}

static bool set_pair(struct fleet_filter *filter, const char *pair, struct arena *arena,
                     struct error *error)
{
    const char *value = NULL;
    const char *key = split_pair(pair, &value, arena, error);
    return key && set_condition(filter, key, value, arena, error);
}

static bool is_service_key(const char *key)
{
    return strcmp(key, FACT_SERVICE) == 0 || strcmp(key, FACT_VERSION) == 0;
}

/* A label may have any key, even one that is a flag's name too, such as span. */
static bool set_label(struct fleet_filter *filter, const char *pair, struct arena *arena,
                      struct error *error)
{
    const char *value = NULL;
    const char *key = split_pair(pair, &value, arena, error);
    filter->has_service_as_label |= key && is_service_key(key);
    return key && add_tag(filter, key, value, arena, error);
}

static bool read_flags(struct fleet_filter *filter, const struct arguments *arguments,
                       struct arena *arena, struct error *error)
{
    for (const struct flag *flag = FILTER_FLAGS; flag->name; flag++) {
        size_t count;
        const char *const *values = arguments_values(arguments, flag->name, &count);
        for (size_t i = 0; i < count; i++) {
            if (!(strcmp(flag->name, "label") == 0
                      ? set_label(filter, values[i], arena, error)
                      : set_condition(filter, flag->name, values[i], arena, error))) {
                return false;
            }
        }
    }
    return true;
}

static void move_back(int64_t *time_ns, int64_t length_ns)
{
    if (*time_ns != 0) {
        *time_ns = *time_ns > length_ns ? *time_ns - length_ns : 1;
    }
}

static bool read_relative_time(struct fleet_filter *filter, const struct arguments *arguments,
                               struct error *error)
{
    const char *text = arguments_value(arguments, "earlier");
    filter->ends_at_latest = arguments_has(arguments, "latest");
    return !text || parse_length(text, &filter->earlier_ns) ||
           error_usage(error, "cannot go back by '%s'; write 90m or 7d", text);
}

void fleet_filter_move_back(struct fleet_filter *filter)
{
    if (filter->earlier_ns == 0) {
        return;
    }
    move_back(&filter->since_ns, filter->earlier_ns);
    move_back(&filter->until_ns, filter->earlier_ns);
    filter->earlier_ns = 0;
    size_t kept = 0;
    for (size_t i = 0; i < filter->condition_count; i++) {
        if (strcmp(filter->conditions[i].key, FACT_VERSION) != 0) {
            filter->conditions[kept++] = filter->conditions[i];
        }
    }
    filter->condition_count = kept;
}

/* Drops those of the first `count` conditions whose key occurs among the rest. */
static void drop_replaced(struct fleet_filter *filter, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < filter->condition_count; i++) {
        bool is_replaced = false;
        for (size_t later = count; i < count && later < filter->condition_count; later++) {
            is_replaced |= strcmp(filter->conditions[i].key, filter->conditions[later].key) == 0;
        }
        if (!is_replaced) {
            filter->conditions[kept++] = filter->conditions[i];
        }
    }
    filter->condition_count = kept;
}

bool fleet_filter_read(struct fleet_filter *filter, const struct arguments *arguments,
                       const char *selector, struct arena *arena, struct error *error)
{
    if (!read_flags(filter, arguments, arena, error) ||
        !read_relative_time(filter, arguments, error)) {
        return false;
    }
    size_t from_flags = filter->condition_count;
    for (const char *rest = selector; rest;) {
        int length = (int)strcspn(rest, ",");
        if (!set_pair(filter, arena_format(arena, "%.*s", length, rest), arena, error)) {
            return false;
        }
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    drop_replaced(filter, from_flags);
    if (filter->since_ns && filter->until_ns && filter->span_ns) {
        return error_usage(error, "give at most two of since, until and span");
    }
    return !filter->until_ns || filter->since_ns < filter->until_ns ||
           error_usage(error, "since must be earlier than until, as in --since 7d --until 1d");
}

bool fleet_filter_has_time(const struct fleet_filter *filter)
{
    return filter->since_ns || filter->until_ns || filter->span_ns;
}

bool fleet_filter_names_service(const struct fleet_filter *filter, size_t index)
{
    return !filter->has_service_as_label && is_service_key(filter->conditions[index].key);
}

bool fleet_filter_holds(const struct fleet_filter *filter, size_t index, struct bytes tags)
{
    const char *key = filter->conditions[index].key;
    const char *value = tags_value(tags, key);
    for (size_t i = 0; i < filter->condition_count; i++) {
        if (strcmp(filter->conditions[i].key, key) == 0 &&
            strcmp(filter->conditions[i].value, value) == 0) {
            return true;
        }
    }
    return false;
}

struct span fleet_filter_window(const struct fleet_filter *filter)
{
    if (!filter->span_ns) {
        return (struct span){filter->since_ns,
                             filter->until_ns ? filter->until_ns : MODEL_TIME_LIMIT};
    }
    if (filter->since_ns) {
        return (struct span){filter->since_ns, model_clamp(filter->since_ns + filter->span_ns)};
    }
    int64_t end_ns = filter->until_ns ? filter->until_ns : now_ns();
    return (struct span){model_clamp(end_ns - filter->span_ns), end_ns};
}

const char *fleet_filter_words(const struct fleet_filter *filter, struct arena *arena)
{
    const char *words = "";
    for (size_t i = 0; i < filter->condition_count; i++) {
        struct tag tag = filter->conditions[i];
        bool has_flag = fleet_filter_names_service(filter, i);
        const char *value = has_flag ? tag.value : arena_format(arena, "%s=%s", tag.key, tag.value);
        words = arena_format(arena, "%s--%s %s ", words, has_flag ? tag.key : "label",
                             name_shell_quote(arena, value));
    }
    struct span window = fleet_filter_window(filter);
    if (window.start_ns > 0) {
        words =
            arena_format(arena, "%s--since %s ", words, window_date_text(window.start_ns, arena));
    }
    if (window.end_ns < MODEL_TIME_LIMIT) {
        words = arena_format(arena, "%s--until %s ", words, window_date_text(window.end_ns, arena));
    }
    return words;
}
