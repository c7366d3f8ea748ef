#include "analyzer/push/outcome.h"

#include <inttypes.h>
#include <string.h>

static enum unit unit_of(const struct push_column *column)
{
    if (strcmp(column->unit, "count") == 0) {
        return UNIT_COUNT;
    }
    return strcmp(column->unit, "bytes") == 0 ? UNIT_BYTES : UNIT_NANOSECONDS;
}

static void add_totals(const struct push_counts *counts, struct result *result)
{
    static const struct column COLUMNS[] = {
        {"type", "PROFILE TYPE", UNIT_TEXT, 0},
        {"total", NULL, UNIT_COUNT, 0},
        {NULL, "PUSHED", UNIT_TEXT, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, "rows", NULL);
    table_columns(table, COLUMNS, COUNT_OF(COLUMNS));
    for (int id = 0; id < push_type_count(); id++) {
        struct push_type type = push_type_at(id);
        for (size_t i = 0; i < type.column_count && counts->totals[id][i] > 0; i++) {
            const struct push_column *column = &type.columns[i];
            table_row(table, 0);
            table_text(table,
                       arena_format(&result->arena, "%s:%s:%s:%s:%s", type.name, column->name,
                                    column->unit, type.period_name, type.period_unit));
            table_number(table, counts->totals[id][i]);
            table_text(table, quantity_format(counts->totals[id][i], unit_of(column)).text);
        }
    }
}

static void add_count(struct table *record, const char *key, uint64_t count)
{
    record_number(record, (struct column){key, NULL, UNIT_COUNT, 0}, (double)count);
}

static void add_notes(const struct push_counts *counts, bool is_complete, struct result *result)
{
    if (!is_complete) {
        result_note(result, "The rest is still to be sent; the next push continues with it.");
    }
    if (counts->client.doubts > 0) {
        result_note(result,
                    "Attempts that failed after the server may have stored them, so that their "
                    "profile can count twice: %" PRIu64 ".",
                    counts->client.doubts);
    }
    if (counts->refused > 0) {
        result_note(result, "Profiles that were refused for good, and stay on disk: %" PRIu64 ".",
                    counts->refused);
    } else if (counts->refused_before > 0) {
        result_note(result,
                    "Profiles that were refused earlier, and are not sent again: %" PRIu64 ".",
                    counts->refused_before);
    }
}

void push_describe(const struct push_counts *counts, bool is_complete, struct result *result)
{
    if (counts->requests == 0 && counts->refused == 0 && is_complete) {
        result_say(result, "Nothing is new since the last push to this server.");
    } else {
        result_say(result, "Pushed %s profile%s in %s, with %s retr%s.",
                   quantity_format((double)counts->requests, UNIT_COUNT).text,
                   counts->requests == 1 ? "" : "s",
                   quantity_format((double)counts->sent_bytes, UNIT_BYTES).text,
                   quantity_format((double)counts->client.retries, UNIT_COUNT).text,
                   counts->client.retries == 1 ? "y" : "ies");
    }
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    add_count(record, "recordings", counts->recordings);
    add_count(record, "profiles", counts->requests);
    add_count(record, "sent_bytes", counts->sent_bytes);
    add_count(record, "uncompressed_bytes", counts->profile_bytes);
    add_count(record, "retries", counts->client.retries);
    add_count(record, "possible_repeats", counts->client.doubts);
    add_count(record, "refused", counts->refused);
    record_number(record, (struct column){"is_complete", NULL, UNIT_BOOLEAN, 0}, is_complete);
    add_totals(counts, result);
    add_notes(counts, is_complete, result);
}
