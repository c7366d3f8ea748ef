#include "analyzer/serve/pinning.h"

#include "analyzer/engine/model/builder.h"
#include "analyzer/engine/select/window.h"

#include <math.h>
#include <string.h>

static const char *pin_moment(const char *text, int64_t start_ns, struct arena *arena)
{
    double offset_ns;
    return *text != '-' && quantity_parse(text, UNIT_NANOSECONDS, &offset_ns)
               ? window_date_text(saturated_sum(start_ns, llround(offset_ns)), arena)
               : text;
}

const char *pinning_text(const char *text, int64_t start_ns, struct arena *arena)
{
    const char *dots = strstr(text, "..");
    const char *end = dots ? dots : text + strcspn(text, "+");
    const char *first =
        pin_moment(arena_format(arena, "%.*s", (int)(end - text), text), start_ns, arena);
    if (dots) {
        return arena_format(arena, "%s..%s", first,
                            pin_moment(dots + strlen(".."), start_ns, arena));
    }
    return arena_format(arena, "%s%s", first, end);
}
