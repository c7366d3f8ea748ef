#include "analyzer/serve/folder.h"

#include "analyzer/engine/reports/questions/answer.h"
#include "analyzer/engine/reports/questions/words.h"
#include "analyzer/fleet/history_flags.h"

#include <sys/stat.h>

static bool list(const char *folder, struct result *result, struct error *error)
{
    return fleet_list(&(struct fleet_query){.paths = &folder, .path_count = 1}, result, error);
}

const char *folder_of_services(const struct page_inputs *inputs)
{
    const char *path = inputs->operands.count == 1 ? inputs->operands.items[0] : NULL;
    struct stat status;
    struct result result = {0};
    struct error ignored; /* the folder is then read as a plain input, and reported */
    bool has_service = false;
    if (path && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
        list(path, &result, &ignored) && !result_failed(&result)) {
        const struct table *versions = result.tables.items[0];
        for (size_t row = 0; row < versions->depths.count; row++) {
            const char *service = table_cell(versions, row, 0).text;
            has_service |= service && *service;
        }
    }
    result_release(&result);
    return has_service ? path : NULL;
}

void folder_describe(const char *folder, const struct arguments *arguments, struct buffer *out)
{
    struct result result = {0};
    struct error error = {0};
    bool is_listed = !folder || list(folder, &result, &error);
    if (folder) {
        struct table *opening = dataset_opening(arguments, &result);
        dataset_add_flags(opening, arguments, FLEET_FLAGS);
    }
    answer_encode(&result, is_listed ? NULL : &error, out);
    result_release(&result);
}

void folder_history(const char *folder, struct buffer *words, struct buffer *out)
{
    const struct flag *const lists[] = {HISTORY_FLAGS, FLEET_FLAGS};
    struct arguments arguments = {0};
    struct fleet_query query = {.paths = &folder, .path_count = 1};
    struct result result = {0};
    struct error error = {0};
    bool is_answered = words_parse(&arguments, lists, COUNT_OF(lists), (char *)words->bytes.items,
                                   words->bytes.count, &error) &&
                       fleet_filter_read(&query.filter, &arguments, NULL, &result.arena, &error) &&
                       history_answer(&arguments, &query, &result, &error);
    answer_encode(&result, is_answered ? NULL : &error, out);
    result_release(&result);
    arguments_release(&arguments);
}
