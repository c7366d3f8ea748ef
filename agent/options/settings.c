#include "agent/options/settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent/core/handler/clock.h"
#include "agent/options/values.h"
#include "base/edit_distance.h"

#define HOUR_NS (3600 * NS_PER_SECOND)
#define TEN_YEARS_NS (HOUR_NS * 24 * 3650)
#define FIELD(name) offsetof(struct options, name)

struct setting {
    const char *name;
    bool (*set)(struct options *options, const struct setting *setting, const char *value);
    size_t field;
    const char *initial; /* the default, which "on" also selects */
    const char *expected;
    /* For numbers: */
    bool (*read)(const char *text, int64_t *out);
    int64_t least;
    int64_t most;
    bool may_be_off;
};

static void *field_of(struct options *options, const struct setting *setting)
{
    return (char *)options + setting->field;
}

static bool read_number(const struct setting *setting, const char *value, int64_t *out)
{
    if (setting->may_be_off && setting->initial != NULL && strcasecmp(value, "on") == 0) {
        value = setting->initial;
    }
    bool on = true;
    int64_t number = 0;
    if (!(value_switch(value, &on) && !on) && !setting->read(value, &number)) {
        return false;
    }
    *out = number;
    return number == 0 ? setting->may_be_off : number >= setting->least && number <= setting->most;
}

static bool set_number(struct options *options, const struct setting *setting, const char *value)
{
    return read_number(setting, value, field_of(options, setting));
}

static bool set_int(struct options *options, const struct setting *setting, const char *value)
{
    int64_t number = 0;
    bool valid = read_number(setting, value, &number);
    *(int *)field_of(options, setting) = valid ? (int)number : 0;
    return valid;
}

static bool set_wall(struct options *options, const struct setting *setting, const char *value)
{
    return set_number(options, setting, value) &&
           options->wall_interval_ns % NS_PER_MILLISECOND == 0;
}

static bool set_native_interval(struct options *options, const struct setting *setting,
                                const char *value)
{
    return set_number(options, setting, strcasecmp(value, "on") == 0 ? "512k" : value);
}

static bool set_keep(struct options *options, const struct setting *setting, const char *value)
{
    int64_t count = 0;
    if (value_count(value, &count) && count > 0) {
        options->keep_files = count;
        return true;
    }
    return set_number(options, setting, value);
}

static bool set_switch(struct options *options, const struct setting *setting, const char *value)
{
    return value_switch(value, field_of(options, setting));
}

static bool copy_text(char *out, size_t capacity, const char *text, size_t length)
{
    if (length >= capacity) {
        return false;
    }
    memcpy(out, text, length);
    out[length] = '\0';
    return true;
}

static bool set_text(struct options *options, const struct setting *setting, const char *value)
{
    return copy_text(field_of(options, setting), OPTIONS_TEXT_SIZE, value, strlen(value));
}

/* A shell leaves the "~" of "file=~/x" alone, and nobody wants a folder of that name. */
static bool set_path(struct options *options, const struct setting *setting, const char *value)
{
    bool in_home = value[0] == '~' && (value[1] == '/' || value[1] == '\0');
    const char *home = in_home ? getenv("HOME") : "";
    return home != NULL && value[0] != '\0' &&
           snprintf(field_of(options, setting), PATH_MAX, "%s%s", home, value + in_home) < PATH_MAX;
}

static bool set_walker(struct options *options, const struct setting *setting, const char *value)
{
    (void)setting;
    static const char *const names[] = {
        [WALKER_ASGCT] = "asgct", [WALKER_VM] = "vm", [WALKER_COMPARE] = "compare"};
    for (int choice = WALKER_ASGCT; choice <= WALKER_COMPARE; choice++) {
        if (strcasecmp(value, names[choice]) == 0) {
            options->walker = (enum walker_choice)choice;
            return true;
        }
    }
    return false;
}

static bool set_tlab(struct options *options, const struct setting *setting, const char *value)
{
    (void)setting;
    options->exact_tlab = strcasecmp(value, "exact") == 0;
    return options->exact_tlab || strcasecmp(value, "sampled") == 0;
}

/* A key that is given again takes the new value. */
static bool set_label(struct options *options, const struct setting *setting, const char *value)
{
    (void)setting;
    size_t key_length = strcspn(value, ":=");
    char key[OPTIONS_TEXT_SIZE];
    if (key_length == 0 || value[key_length] == '\0' ||
        !copy_text(key, sizeof key, value, key_length)) {
        return false;
    }
    int index = 0;
    while (index < options->label_count && strcmp(options->labels[index].key, key) != 0) {
        index++;
    }
    if (index == OPTIONS_MAX_LABELS) {
        return false;
    }
    options->label_count += index == options->label_count;
    struct option_label *label = &options->labels[index];
    const char *text = value + key_length + 1;
    memcpy(label->key, key, key_length + 1);
    return copy_text(label->value, sizeof label->value, text, strlen(text));
}

static bool set_trace(struct options *options, const struct setting *setting, const char *value)
{
    (void)setting;
    const char *dot = strrchr(value, '.');
    if (dot == NULL || dot == value || dot[1] == '\0' || strpbrk(value, "()<>*;:/ ") != NULL) {
        return false;
    }
    for (int i = 0; i < options->trace_count; i++) {
        if (strcmp(options->traces[i], value) == 0) {
            return true;
        }
    }
    bool fits =
        options->trace_count < OPTIONS_MAX_TRACES &&
        copy_text(options->traces[options->trace_count], OPTIONS_TEXT_SIZE, value, strlen(value));
    options->trace_count += fits;
    return fits;
}

static const struct setting settings[] = {
    {"cpu", set_number, FIELD(cpu_interval_ns), "10ms",
     "off, or a time from 100us to 1h with its unit, as in cpu=10ms", value_duration,
     100 * NS_PER_MICROSECOND, HOUR_NS, true},
    {"wall", set_wall, FIELD(wall_interval_ns), "50ms",
     "off, or whole milliseconds from 1ms to 1h with the unit, as in wall=50ms", value_duration,
     NS_PER_MILLISECOND, HOUR_NS, true},
    {"alloc", set_number, FIELD(alloc_interval_bytes), "512k",
     "off, or a size from 1k to 1g, as in alloc=512k", value_size, KIB, GIB, true},
    {"nativemem", set_native_interval, FIELD(native_interval_bytes), "off",
     "off, or a size from 1k to 1g, as in nativemem=512k", value_size, KIB, GIB, true},
    {"lock", set_number, FIELD(lock_interval_ns), "10ms",
     "off, or a time from 1us to 1h with its unit, as in lock=10ms", value_duration,
     NS_PER_MICROSECOND, HOUR_NS, true},
    {"live", set_switch, FIELD(live), "on", .expected = "on or off"},
    {"gc", set_switch, FIELD(gc), "on", .expected = "on or off"},
    {"exceptions", set_switch, FIELD(exceptions), "on", .expected = "on or off"},
    {"native", set_switch, FIELD(native_frames), "on", .expected = "on or off"},
    {"requests", set_switch, FIELD(requests), "on", .expected = "on or off"},
    {"trace", set_trace,
     .expected = "CLASS.METHOD without parameters or wildcards, as in trace=com.example.Jobs.run, "
                 "for at most 32 names of 255 bytes"},
    {"tlab", set_tlab, .expected = "sampled or exact"},
    {"walker", set_walker, .expected = "asgct, vm or compare"},
    {"depth", set_int, FIELD(depth), "2048", "a number of frames from 1 to 16384", value_count, 1,
     16384, false},
    {"signal", set_int, FIELD(signal), NULL,
     "a signal that the JVM does not use, by name or number, such as SIGPROF, SIGVTALRM or "
     "SIGRTMIN+1",
     value_signal, 1, INT_MAX, false},
    {"memlimit", set_number, FIELD(memory_limit_bytes), "64m",
     "a size from 4m to 64g, as in memlimit=64m", value_size, 4 * MIB, 64 * GIB, false},
    {"delay", set_number, FIELD(delay_ns), NULL, "a time with its unit, as in delay=30s",
     value_duration, 1, TEN_YEARS_NS, true},
    {"duration", set_number, FIELD(duration_ns), NULL, "a time with its unit, as in duration=5m",
     value_duration, 1, TEN_YEARS_NS, true},
    {"file", set_path, FIELD(file), .expected = "a path, as in file=app.pb.gz"},
    {"dir", set_path, FIELD(dir), .expected = "a folder, as in dir=/var/lib/profiles"},
    {"rotate", set_number, FIELD(rotate_ns), NULL,
     "a time of at least 1s with its unit, as in rotate=10m", value_duration, NS_PER_SECOND,
     TEN_YEARS_NS, false},
    {"keep", set_keep, FIELD(keep_ns), NULL,
     "a number of files, as in keep=12, or an age of at least 1s, as in keep=24h", value_duration,
     NS_PER_SECOND, TEN_YEARS_NS, true},
    {"maxsize", set_number, FIELD(max_size_bytes), NULL,
     "a size of at least 4k, as in maxsize=500m", value_size, 4 * KIB, INT64_MAX, true},
    {"log", set_path, FIELD(log), .expected = "a path, as in log=jvmprof.log"},
    {"owner", set_path, FIELD(owner), .expected = "the path of a locked file"},
    {"service", set_text, FIELD(service), .expected = "a name of at most 255 bytes"},
    {"version", set_text, FIELD(version), .expected = "a name of at most 255 bytes"},
    {"label", set_label,
     .expected = "KEY:VALUE, as in label=env:prod, for at most 32 labels of 255 bytes a part"},
};

#define SETTING_COUNT (sizeof settings / sizeof settings[0])

/* The name itself if there is one; else the nearest, where a shared start counts as one edit. */
static const struct setting *nearest_setting(const char *typed)
{
    const struct setting *nearest = settings;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const char *name = settings[i].name;
        size_t distance = edit_distance(typed, name);
        if (distance > 1 && strncasecmp(typed, name, strnlen(typed, strlen(name))) == 0) {
            distance = 1;
        }
        if (distance < least) {
            least = distance;
            nearest = &settings[i];
        }
    }
    return nearest;
}

bool settings_has(const char *name)
{
    return strcasecmp(nearest_setting(name)->name, name) == 0;
}

void settings_apply_defaults(struct options *options)
{
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (settings[i].initial != NULL) {
            settings[i].set(options, &settings[i], settings[i].initial);
        }
    }
}

void settings_apply(struct options *options, const char *name, const char *value)
{
    const struct setting *setting = nearest_setting(name);
    bool switchable =
        setting->set == set_switch || (setting->may_be_off && setting->initial != NULL);
    if (strcasecmp(setting->name, name) != 0) {
        settings_reject(options, "unknown option '%.100s'; the nearest valid one is '%s'", name,
                        setting->name);
    } else if (value == NULL && !switchable) {
        settings_reject(options, "option '%s' needs a value: %s", name, setting->expected);
    } else if (!setting->set(options, setting, value != NULL ? value : "on")) {
        settings_reject(options, "bad option '%s=%.100s': expected %s", name,
                        value != NULL ? value : "on", setting->expected);
    }
}

void settings_reject(struct options *options, const char *format, ...)
{
    if (options->error[0] == '\0') {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(options->error, sizeof options->error, format, arguments);
        va_end(arguments);
    }
}
