/* The agent's messages. Not for signal handlers. */
#ifndef AGENT_CORE_LOG_H
#define AGENT_CORE_LOG_H

#include <stddef.h>

/* Forgets earlier warnings and sends messages to `path`, or to standard error if it is empty. */
void log_open(const char *path);

/* Prints one line. */
void log_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints `text` to another log than the recording's: that of an attach which is refused. */
void log_refusal(const char *path, const char *text);

/* Prints one line, once per `format`, and keeps it for the recording. */
void log_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Like log_warning, for what a reader of the recording needs and the console does not. */
void log_caveat(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Like the two above, but once for each text, up to a limit for each `format`. */
void log_each_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_each_caveat(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The kept warning number `index`, or NULL after the last. Valid until log_open. */
const char *log_warning_at(size_t index);

#endif
