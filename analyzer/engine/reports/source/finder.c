#include "analyzer/engine/reports/source/finder.h"

#include "analyzer/engine/reports/source/outline.h"

#include <string.h>

static struct found_source find_in_model(struct source_finder *finder, const struct model *model,
                                         uint32_t function, struct arena *arena)
{
    (void)finder;
    for (size_t i = 0; i < model->sources.count; i++) {
        const struct kept_source *kept = &model->sources.items[i];
        if (source_is_shared(model, kept->function, function)) {
            const char *whole = model_text(model, kept->text);
            const struct source_text *text =
                source_text_of(model_text(model, kept->path), whole, strlen(whole), arena);
            return (struct found_source){
                text, text ? source_misfit(text, model, function, arena) : NULL, ""};
        }
    }
    return (struct found_source){
        .search = "A report holds only the sources that 'jvmprof report --src' gave it."};
}

struct source_finder source_finder_of_model(void)
{
    return (struct source_finder){find_in_model};
}
