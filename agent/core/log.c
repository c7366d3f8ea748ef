#include "agent/core/log.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LINE_SIZE 1024
#define MAX_WARNINGS 96
#define MAX_TEXTS_OF_EACH 16

struct warning {
    const char *format;
    char text[LINE_SIZE];
};

static char log_path[PATH_MAX];
static struct warning warnings[MAX_WARNINGS];
static atomic_size_t warning_count;
static pthread_mutex_t warnings_lock = PTHREAD_MUTEX_INITIALIZER;

void log_open(const char *path)
{
    snprintf(log_path, sizeof log_path, "%s", path);
    atomic_store(&warning_count, 0);
}

/* The file is opened for each line, so the agent holds no descriptor for it. */
static void print_line(const char *path, const char *text)
{
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK;
    int file = path[0] != '\0' ? open(path, flags, 0644) : -1;
    dprintf(file >= 0 ? file : STDERR_FILENO, "jvmprof: %s\n", text);
    if (file >= 0) {
        close(file);
    }
}

/* Returns the text if it is kept: if it is new, and its format has fewer than `max_texts`. */
static const char *keep_warning(const char *format, va_list arguments, size_t max_texts)
{
    const char *kept = NULL;
    pthread_mutex_lock(&warnings_lock);
    size_t count = atomic_load(&warning_count);
    size_t texts = 0;
    for (size_t i = 0; i < count; i++) {
        texts += warnings[i].format == format;
    }
    if (texts < max_texts && count < MAX_WARNINGS) {
        warnings[count].format = format;
        vsnprintf(warnings[count].text, LINE_SIZE, format, arguments);
        size_t first = 0;
        while (strcmp(warnings[first].text, warnings[count].text) != 0) {
            first++;
        }
        kept = first == count ? warnings[count].text : NULL;
        atomic_store(&warning_count, count + (kept != NULL));
    }
    pthread_mutex_unlock(&warnings_lock);
    return kept;
}

void log_message(const char *format, ...)
{
    char text[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_line(log_path, text);
}

void log_refusal(const char *path, const char *text)
{
    print_line(path, text);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_warning(format, arguments, 1);
    va_end(arguments);
    if (text != NULL) {
        print_line(log_path, text);
    }
}

void log_caveat(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keep_warning(format, arguments, 1);
    va_end(arguments);
}

void log_each_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_warning(format, arguments, MAX_TEXTS_OF_EACH);
    va_end(arguments);
    if (text != NULL) {
        print_line(log_path, text);
    }
}

void log_each_caveat(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keep_warning(format, arguments, MAX_TEXTS_OF_EACH);
    va_end(arguments);
}

const char *log_warning_at(size_t index)
{
    return index < atomic_load(&warning_count) ? warnings[index].text : NULL;
}
