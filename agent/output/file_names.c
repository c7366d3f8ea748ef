#include "agent/output/file_names.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "agent/core/handler/clock.h"

#define FIELD_SIZE 32
#define PREFIX_SIZE 128

static void format_time(char out[FIELD_SIZE], int64_t epoch_ns)
{
    time_t seconds = epoch_ns / NS_PER_SECOND;
    struct tm parts;
    strftime(out, FIELD_SIZE, "%Y%m%dT%H%M%SZ", gmtime_r(&seconds, &parts));
}

bool file_name_expand(char out[PATH_MAX], const char *pattern, int64_t epoch_ns)
{
    int length = 0;
    out[0] = '\0';
    for (; *pattern != '\0' && length < PATH_MAX; pattern++) {
        char field[FIELD_SIZE] = {*pattern};
        int code = pattern[0] == '%' ? pattern[1] : 0;
        if (code == 'p') {
            snprintf(field, sizeof field, "%d", getpid());
        } else if (code == 't') {
            format_time(field, epoch_ns);
        }
        pattern += code == 'p' || code == 't' || code == '%';
        length += snprintf(out + length, (size_t)(PATH_MAX - length), "%s", field);
    }
    return length < PATH_MAX;
}

bool file_name_number(char out[PATH_MAX], const char *path, unsigned number)
{
    const char *name = basename(path);
    name += strspn(name, ".");
    const char *extensions = name + strcspn(name, ".");
    int stem_length = (int)(extensions - path);
    return snprintf(out, PATH_MAX, "%.*s-%u%s", stem_length, path, number, extensions) < PATH_MAX;
}

/* The service's name, made fit to start a visible file's name. */
static void format_prefix(char out[PREFIX_SIZE], const char *service)
{
    snprintf(out, PREFIX_SIZE, "%.*s", PREFIX_SIZE - 1, service[0] != '\0' ? service : "jvmprof");
    for (char *next = out; *next != '\0'; next++) {
        bool odd_start = next == out && (*next == '.' || *next == '-');
        if (odd_start || (unsigned char)*next <= ' ' || strchr("/\\@:*?\"<>|", *next) != NULL) {
            *next = '_';
        }
    }
}

bool file_name_rotated(char out[PATH_MAX], const char *folder, const char *service,
                       int64_t epoch_ns, unsigned sequence)
{
    char prefix[PREFIX_SIZE];
    char stamp[FIELD_SIZE];
    format_prefix(prefix, service);
    format_time(stamp, epoch_ns);
    return snprintf(out, PATH_MAX, "%s/%s-%s-%d-%06u.pb.gz", folder, prefix, stamp, getpid(),
                    sequence) < PATH_MAX;
}

bool file_name_is_rotated(const char *name, const char *service)
{
    char prefix[PREFIX_SIZE];
    format_prefix(prefix, service);
    if (strncmp(name, prefix, strlen(prefix)) != 0) {
        return false;
    }
    const char *rest = name + strlen(prefix);
    int length = 0;
    sscanf(rest, "-%*8[0-9]T%*6[0-9]Z-%*[0-9]-%*[0-9].pb.gz%n", &length);
    return length > 0 && rest[length] == '\0';
}
