#include "agent/core/log.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define LINE_SIZE 1024
#define MAX_WARNINGS 48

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

/* Returns the text if it is the first with this format, else NULL. */
static const char *keep_warning(const char *format, va_list arguments)
{
    const char *text = NULL;
    pthread_mutex_lock(&warnings_lock);
    size_t count = atomic_load(&warning_count);
    bool known = false;
    for (size_t i = 0; i < count; i++) {
        known = known || warnings[i].format == format;
    }
    if (!known && count < MAX_WARNINGS) {
        warnings[count].format = format;
        vsnprintf(warnings[count].text, LINE_SIZE, format, arguments);
        text = warnings[count].text;
        atomic_store(&warning_count, count + 1);
    }
    pthread_mutex_unlock(&warnings_lock);
    return text;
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
    const char *text = keep_warning(format, arguments);
    va_end(arguments);
    if (text != NULL) {
        print_line(log_path, text);
    }
}

void log_caveat(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keep_warning(format, arguments);
    va_end(arguments);
}

const char *log_warning_at(size_t index)
{
    return index < atomic_load(&warning_count) ? warnings[index].text : NULL;
}
