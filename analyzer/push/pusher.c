#include "analyzer/push/pusher.h"

#include <string.h>
#include <time.h>

/* The agent writes once a second. */
enum {
    QUIET_SECONDS = 5,
    MAX_REMEMBERED_REPORTS = 10000
};

void pusher_report(struct pusher *pusher, const char *format, ...)
{
    struct arena arena = {0};
    va_list values;
    va_start(values, format);
    const char *sentence = arena_format_list(&arena, format, values);
    va_end(values);
    if (pusher->reported.keys.count == MAX_REMEMBERED_REPORTS) {
        interner_release(&pusher->reported);
        pusher->reported = (struct interner){0};
    }
    size_t known = pusher->reported.keys.count;
    if (interner_add(&pusher->reported, sentence, strlen(sentence)) >= known) {
        pusher->report(sentence);
    }
    arena_release(&arena);
}

bool pusher_awaits(const struct pusher *pusher, struct file_state file)
{
    return pusher->waits_for_writers &&
           file.modified_ns / NS_PER_SECOND + QUIET_SECONDS >= time(NULL);
}

void pusher_release(struct pusher *pusher)
{
    interner_release(&pusher->reported);
}
