#include "analyzer/serve/survey.h"

#include "analyzer/input/walk.h"
#include "base/units.h"

#include <string.h>
#include <zlib.h>

static void see_file(void *context, struct walked_file file)
{
    struct survey *survey = context;
    struct timespec change = file.status->st_ctim;
    int64_t change_ns = change.tv_sec * NS_PER_SECOND + change.tv_nsec;
    if (change_ns > survey->last_change_ns) {
        survey->last_change_ns = change_ns;
    }
    if (file.status->st_size > 0) {
        survey->total_bytes += file.status->st_size;
        survey->listing = crc32_z(survey->listing, (const Bytef *)file.path, strlen(file.path));
    }
    survey->has_pipe |= !S_ISREG(file.status->st_mode);
}

struct survey survey_files(const char *const *paths, size_t path_count)
{
    struct survey survey = {0};
    struct error ignored; /* reading the files reports it */
    walk_files(paths, path_count, (struct walk_visitor){&survey, see_file, NULL}, &ignored);
    return survey;
}
