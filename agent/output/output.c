#include "agent/output/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/output/claim.h"
#include "agent/output/file_names.h"
#include "agent/output/retention.h"
#include "profile/gzip_appender.h"

#define BACKLOG_SHARE 8 /* of memlimit */
#define FILE_SHARE 8    /* of maxsize */
#define MAX_NAME_ATTEMPTS 1000

struct output {
    const struct options *options;
    char folder[PATH_MAX]; /* empty for a single file */
    char wanted[PATH_MAX]; /* the single file's name, once it is known */
    char path[PATH_MAX];
    unsigned sequence;
    bool launched;
    int file;
    struct gzip_appender *appender; /* NULL while no file is open */
    int64_t batches_written;
    int64_t batches_waiting;
    int64_t last_growth; /* of the file, by the last batch */
    bool failing;
    bool retention_due;
    int64_t clock_offset_ns; /* the system clock minus the time since boot */
    int64_t ages_trusted_from_ns;
};

/* The process may change its working folder later; HotSpot itself does, briefly. */
static bool make_absolute(char out[PATH_MAX], const char *path)
{
    char current[PATH_MAX];
    bool relative = path[0] != '/' && getcwd(current, sizeof current) != NULL;
    return snprintf(out, PATH_MAX, "%s%s%s", relative ? current : "",
                    relative && current[1] != '\0' ? "/" : "", path) < PATH_MAX;
}

struct output *output_create(const struct options *options)
{
    struct output *output = calloc(1, sizeof *output);
    if (output != NULL) {
        output->options = options;
        output->clock_offset_ns = clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME);
    }
    return output;
}

/* After the clock jumps ahead, recent files look old: for one `keep`, nothing goes by its age. */
static int64_t oldest_kept_time(struct output *output)
{
    int64_t keep_ns = output->options->keep_ns;
    int64_t now = clock_read(CLOCK_REALTIME);
    int64_t since_boot = clock_read(CLOCK_BOOTTIME);
    if (now - since_boot > output->clock_offset_ns + NS_PER_SECOND + keep_ns / 100) {
        output->ages_trusted_from_ns = since_boot + keep_ns;
    }
    output->clock_offset_ns = now - since_boot;
    return keep_ns > 0 && since_boot >= output->ages_trusted_from_ns ? now - keep_ns : 0;
}

/* Runs on the first poll after output_begin, so that a large folder does not delay the launch. */
static void apply_retention_if_due(struct output *output)
{
    const struct options *options = output->options;
    if (!output->retention_due) {
        return;
    }
    output->retention_due = false;
    struct retention retention = {
        .folder = output->folder,
        .service = options->service,
        .max_files = options->keep_files,
        .max_bytes = options->max_size_bytes - options->max_size_bytes / FILE_SHARE,
        .oldest_epoch_ns = oldest_kept_time(output),
    };
    int error = retention_apply(&retention);
    if (error != 0) {
        log_warning("cannot delete old recordings in %s: %s", output->folder, strerror(error));
    }
}

static int claim_rotated_file(struct output *output, int64_t epoch_ns)
{
    const struct options *options = output->options;
    char expanded[PATH_MAX];
    if (output->folder[0] == '\0' && !(file_name_expand(expanded, options->dir, epoch_ns) &&
                                       make_absolute(output->folder, expanded))) {
        return -ENAMETOOLONG;
    }
    output->retention_due =
        options->keep_files > 0 || options->keep_ns > 0 || options->max_size_bytes > 0;
    int file = -EEXIST;
    /* JVMs in different containers can have the same process id. */
    for (int attempt = 0; file == -EEXIST && attempt < MAX_NAME_ATTEMPTS; attempt++) {
        if (!file_name_rotated(output->path, output->folder, options->service, epoch_ns,
                               output->sequence)) {
            return -ENAMETOOLONG;
        }
        file = claim_file(output->path, false);
        output->sequence += file >= 0 || file == -EEXIST;
    }
    return file;
}

static int claim_single_file(struct output *output, int64_t epoch_ns)
{
    const char *pattern = output->options->file;
    if (output->wanted[0] == '\0' && !(file_name_expand(output->path, pattern, epoch_ns) &&
                                       make_absolute(output->wanted, output->path))) {
        return -ENAMETOOLONG;
    }
    memcpy(output->path, output->wanted, PATH_MAX);
    /* A name with the time in it is meant to be new. */
    bool may_replace = strstr(pattern, "%t") == NULL;
    int file = claim_file(output->path, may_replace);
    for (unsigned number = 2; file == -EEXIST && number < MAX_NAME_ATTEMPTS; number++) {
        if (!file_name_number(output->path, output->wanted, number)) {
            return -ENAMETOOLONG;
        }
        file = claim_file(output->path, false);
        if (file >= 0 && may_replace) {
            log_warning("another process is writing %s; recording to %s", output->wanted,
                        output->path);
        }
    }
    return file;
}

static void write_backlog(struct output *output)
{
    int error = gzip_appender_write(output->appender);
    if (error != 0) {
        log_warning("cannot write %s: %s; the recording waits in memory, and loses samples if "
                    "that fills up",
                    output->path, strerror(error));
    } else {
        output->batches_written += output->batches_waiting;
        output->batches_waiting = 0;
        if (output->failing) {
            log_warning("recording resumed in %s", output->path);
        }
    }
    output->failing = error != 0;
}

static void report_unopened(const struct output *output, int error)
{
    const char *hint = error == EISDIR   ? "; use dir= to record into a folder"
                       : error == ESPIPE ? "; a recording needs a regular file, not a pipe"
                                         : "";
    log_warning("cannot create the recording %s: %s%s", output->path, strerror(error), hint);
}

bool output_begin(struct output *output, int64_t epoch_ns)
{
    output_finish(output);
    bool at_launch = !output->launched;
    output->launched = true;
    int file = output->options->dir[0] != '\0' ? claim_rotated_file(output, epoch_ns)
                                               : claim_single_file(output, epoch_ns);
    output->appender = file >= 0 ? gzip_appender_create(file) : NULL;
    if (output->appender == NULL) {
        report_unopened(output, file >= 0 ? ENOMEM : -file);
        if (file >= 0) {
            close(file);
        }
        output->failing = true;
        return at_launch && (file == -ENOSPC || file == -EDQUOT);
    }
    output->file = file;
    output->batches_written = 0;
    write_backlog(output);
    return true;
}

/* Deleted, or emptied by something like logrotate. A file that was only moved is written on. */
static bool file_is_gone(const struct output *output)
{
    struct stat status;
    if (fstat(output->file, &status) != 0) {
        return errno == ESTALE;
    }
    return S_ISREG(status.st_mode) &&
           (status.st_nlink == 0 || status.st_size < gzip_appender_file_size(output->appender));
}

static void close_file(struct output *output)
{
    gzip_appender_destroy(output->appender);
    output->appender = NULL;
    output->batches_waiting = 0;
    close(output->file);
}

static void close_if_gone(struct output *output)
{
    if (output->appender != NULL && file_is_gone(output)) {
        log_warning("%s was removed or emptied, and what it held is lost", output->path);
        close_file(output);
        output->failing = true;
    }
}

static bool file_is_full(const struct output *output)
{
    if (output->folder[0] == '\0' || output->batches_written == 0) {
        return false;
    }
    /* Closing adds one batch to this size, and putting it off adds two. */
    int64_t size = gzip_appender_file_size(output->appender) + 2 * output->last_growth;
    int64_t max_size = output->options->max_size_bytes;
    struct rlimit limit;
    return (max_size > 0 && size >= max_size / FILE_SHARE) ||
           (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)size >= limit.rlim_cur / 2);
}

enum output_state output_poll(struct output *output)
{
    apply_retention_if_due(output);
    close_if_gone(output);
    if (output->appender == NULL) {
        return OUTPUT_NEEDS_FILE;
    }
    write_backlog(output);
    size_t backlog_limit = (size_t)output->options->memory_limit_bytes / BACKLOG_SHARE;
    if (gzip_appender_backlog(output->appender) >= backlog_limit) {
        log_warning("too much is waiting to be written to %s, so samples lose their stacks",
                    output->path);
        return OUTPUT_BLOCKED;
    }
    return file_is_full(output) ? OUTPUT_FULL : OUTPUT_READY;
}

void output_append(struct output *output, const struct batch *batch)
{
    close_if_gone(output);
    if (output->appender == NULL) {
        return;
    }
    size_t backlog = gzip_appender_backlog(output->appender);
    if (gzip_appender_add(output->appender, batch)) {
        output->batches_waiting++;
        output->last_growth = (int64_t)(gzip_appender_backlog(output->appender) - backlog);
    }
    write_backlog(output);
}

bool output_finish(struct output *output)
{
    if (output->appender == NULL) {
        return true;
    }
    write_backlog(output);
    /* This may be the last file, and its last batch may have been large. */
    output->retention_due = output->retention_due || output->options->max_size_bytes > 0;
    apply_retention_if_due(output);
    if (output->failing) {
        log_warning("the end of %s could not be written and is lost: about %lld s of samples",
                    output->path, (long long)output->batches_waiting);
    }
    /* On a full disk, every rotation would leave a file with nothing in it. */
    if (output->folder[0] != '\0' && output->batches_written == 0) {
        unlink(output->path);
    }
    close_file(output);
    return !output->failing;
}

const char *output_path(const struct output *output)
{
    return output->path;
}

size_t output_memory_bytes(const struct output *output)
{
    return sizeof *output +
           (output->appender != NULL ? gzip_appender_memory_bytes(output->appender) : 0);
}

void output_destroy(struct output *output)
{
    if (output != NULL) {
        output_finish(output);
        free(output);
    }
}
