#include "analyzer/engine/reports/requests/list.h"

#include "analyzer/engine/reports/requests/table.h"
#include "analyzer/engine/reports/requests/time_parts.h"

struct listed {
    const struct record *request;
};

static const struct column COLUMNS[] = {
    {"start_ns", "AT", UNIT_OFFSET, 0},
    {.key = "start_time"},
    {"duration_ns", "TOOK", UNIT_NANOSECONDS, 0},
    {"cpu_ns", "CPU", UNIT_NANOSECONDS, COLUMN_OPTIONAL},
    {"alloc_bytes", "ALLOC", UNIT_BYTES, COLUMN_OPTIONAL},
    {"gc_ns", NULL, UNIT_NANOSECONDS, 0},
    {"error", NULL, UNIT_BOOLEAN, 0},
    {NULL, "", UNIT_TEXT, 0},
    {"thread", "THREAD", UNIT_TEXT, COLUMN_OPTIONAL},
    {"name", "REQUEST", UNIT_NAME, 0},
    {"description", "", UNIT_TEXT, COLUMN_OWN_LINE},
    {"trace_id", "Trace:", UNIT_TEXT, COLUMN_OWN_LINE},
    {.key = "cause"},
    {.key = "own_code"},
};

static int compare_lengths(const void *left_pointer, const void *right_pointer)
{
    const struct record *left = ((const struct listed *)left_pointer)->request;
    const struct record *right = ((const struct listed *)right_pointer)->request;
    return left->length_ns != right->length_ns ? COMPARE(right->length_ns, left->length_ns)
                                               : COMPARE(left, right);
}

/* Leaves the `limit` slowest in order at the front, without sorting the many quicker ones. */
static void sort_slowest(struct listed *list, size_t count, size_t limit)
{
    uint32_t counts[LATENCY_BUCKET_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        counts[latency_bucket((uint64_t)list[i].request->length_ns)]++;
    }
    uint32_t lowest = LATENCY_BUCKET_COUNT;
    for (size_t seen = 0; seen < limit;) {
        seen += counts[--lowest];
    }
    size_t slow = 0;
    for (size_t i = 0; i < count; i++) {
        if (latency_bucket((uint64_t)list[i].request->length_ns) >= lowest) {
            list[slow++] = list[i];
        }
    }
    array_sort(list, slow, sizeof *list, compare_lengths);
}

static struct listed *find_kept(const struct view *view, size_t *count, struct arena *arena)
{
    const struct model *model = view->model;
    struct listed *list = ARENA_NEW(arena, struct listed, model->records[RECORD_REQUEST].count);
    *count = 0;
    for (size_t i = 0; list && i < model->records[RECORD_REQUEST].count; i++) {
        const struct record *request = &model->records[RECORD_REQUEST].items[i];
        if (view_has_request(view, request) && model_has_samples_of(model, request) &&
            (!view->keeps_request || (double)request->length_ns > view->slower_than_ns)) {
            list[(*count)++].request = request;
        }
    }
    return list;
}

static double number_of(const struct record *request, size_t column)
{
    return request->numbers[column] < 0 ? NAN : (double)request->numbers[column];
}

static const char *text_or_null(const struct model *model, uint32_t string)
{
    return string ? model_text(model, string) : NULL;
}

static void add_row(struct table *table, const struct view *view, const struct record *request,
                    struct time_parts parts, struct arena *arena)
{
    const struct model *model = view->model;
    const struct context *context = model_context_at(model, request->context);
    bool has_failed = context_label(context, KEY_ERROR) != 0;
    table_row(table, 0);
    table_number(table, view_offset(view, request->start_ns));
    table_text(table, model->has_epoch ? timestamp_format(request->start_ns).text : NULL);
    table_number(table, (double)request->length_ns);
    table_number(table, number_of(request, REQUEST_CPU));
    table_number(table, number_of(request, REQUEST_ALLOC));
    table_number(table, request_gc_ns(view, request));
    table_number(table, has_failed);
    table_text(table, has_failed ? "error" : NULL);
    table_text(table, text_or_null(model, model_label(model, context, KEY_THREAD)));
    table_text(table, text_or_null(model, context_label(context, KEY_REQUEST)));
    table_text(table, time_parts_text(parts.items, parts.count, arena));
    table_text(table, text_or_null(model, request->text));
    if (parts.count > 0) {
        table_text(table, CAUSES[parts.items->cause].name);
        table_text(table, parts.items->name);
        table_set_frame(table, parts.items->frame);
    }
}

/* Each request is a group of its own. */
static struct time_parts parts_of(const struct view *view, const struct listed *list, size_t count,
                                  struct arena *arena)
{
    struct request_group *groups = ARENA_NEW(arena, struct request_group, count);
    uint32_t *group_of = ARENA_NEW(arena, uint32_t, view->model->request_count);
    if (!groups || !group_of) {
        return (struct time_parts){0};
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct record *request = list[i].request;
        groups[i] = (struct request_group){1,
                                           (double)request->length_ns,
                                           {number_of(request, REQUEST_CPU), 0},
                                           {request_gc_ns(view, request), 0}};
        group_of[request->request] = request->request ? i + 1 : 0;
    }
    return time_parts_of(view, group_of, groups, count, arena);
}

void requests_show_one(const struct view *view, const struct record *request, struct result *result)
{
    struct time_parts parts = parts_of(view, &(struct listed){request}, 1, &result->arena);
    struct table *row = result_table(result, TABLE_ROWS, "request", NULL);
    table_columns(row, COLUMNS, COUNT_OF(COLUMNS));
    add_row(row, view, request, parts, &result->arena);
    struct table *table = result_table(result, TABLE_ROWS, "parts", NULL);
    table_column(table, (struct column){"time_ns", "TIME", UNIT_NANOSECONDS, 0});
    table_column(table, (struct column){"cause", "CAUSE", UNIT_TEXT, 0});
    table_column(table, (struct column){"name", "OWN CODE", UNIT_NAME, 0});
    for (size_t i = 0; i < parts.count; i++) {
        table_row(table, 0);
        table_set_frame(table, parts.items[i].frame);
        table_number(table, round(parts.items[i].time.ns));
        table_text(table, CAUSES[parts.items[i].cause].name);
        table_text(table, parts.items[i].name);
    }
}

const struct record *requests_list(const struct view *view, const char *key, size_t limit,
                                   struct result *result)
{
    struct arena *arena = &result->arena;
    size_t kept = 0;
    struct listed *list = find_kept(view, &kept, arena);
    size_t count = limit > 0 && limit < kept ? limit : kept;
    sort_slowest(list, kept, count);
    struct time_parts parts = parts_of(view, list, count, arena);
    double all = round(view_requests(view, NULL).count);
    if (count > 0) {
        result_say(
            result,
            "The slowest %zu of %s request%s. Waits are estimated from the few samples of each.",
            count, quantity_format(all, UNIT_COUNT).text, plural_s(all));
    }
    struct table *table = result_table(result, TABLE_ROWS, key, NULL);
    table_columns(table, COLUMNS, COUNT_OF(COLUMNS));
    size_t next = 0;
    for (uint32_t i = 0; i < count && !arena->failed; i++) {
        struct time_parts own = {parts.items + next, 0};
        for (; next < parts.count && parts.items[next].group == i; next++) {
            own.count++;
        }
        add_row(table, view, list[i].request, own, arena);
    }
    if (view->model->thinned.is_thinned) {
        result_note(result, "The input is thinned, so this lists only the slowest request of each "
                            "name in each stretch of time.");
    } else if (count == kept && (double)kept < all) {
        result_note(result,
                    "A request is kept one by one only if it was sampled, or was among the slowest "
                    "of its name in its second: %zu of them.",
                    kept);
    }
    requests_notes(view, result);
    return count > 0 ? list->request : NULL;
}
