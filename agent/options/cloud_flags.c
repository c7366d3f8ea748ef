#include "agent/options/cloud_flags.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "agent/options/settings.h"
#include "agent/options/values.h"
#include "base/edit_distance.h"

#define TYPO_DISTANCE 2
#define ENABLED_FLAG "cprof_enabled"
#define HEAP_FLAG "cprof_enable_heap_sampling"

/* The flag's value, between `before` and `after`, is the value of `option`. */
struct translation {
    const char *flag;
    const char *option; /* NULL for a switch */
    const char *before;
    const char *after;
};

static const struct translation translations[] = {
    {"cprof_service", "service", "", ""},
    {"cprof_target", "service", "", ""},
    {"cprof_service_version", "version", "", ""},
    {"cprof_zone_name", "label", "zone:", ""},
    {"cprof_deployment_labels", "label", "", ""},
    {"cprof_profile_labels", "label", "", ""},
    {"cprof_cpu_sampling_period_msec", "cpu", "", "ms"},
    {"cprof_wall_sampling_period_msec", "wall", "", "ms"},
    {"cprof_heap_sampling_interval", "alloc", "", ""},
    {"cprof_profile_filename", "file", "", OPTIONS_DEFAULT_FILE},
    {"cprof_delay_sec", "delay", "", "s"},
    {.flag = ENABLED_FLAG},
    {.flag = HEAP_FLAG},
};

/* The flag of that name, or one that it is a typing error for, or NULL. */
static const struct translation *find_translation(const char *name)
{
    for (size_t i = 0; i < sizeof translations / sizeof translations[0]; i++) {
        if (edit_distance(name, translations[i].flag) <= TYPO_DISTANCE) {
            return &translations[i];
        }
    }
    return NULL;
}

static void note_unused(struct options *options, const char *typed)
{
    size_t length = strlen(options->warning);
    snprintf(options->warning + length, sizeof options->warning - length, "%s%s",
             length == 0 ? "these flags have no meaning here and are ignored: " : ", ", typed);
}

static void apply_switch(struct cloud_flags *flags, struct options *options, const char *flag,
                         const char *value)
{
    bool on = true;
    if (value != NULL && !value_switch(value, &on)) {
        settings_reject(options, "bad flag '-%s=%.100s': expected true or false", flag, value);
    } else if (strcmp(flag, ENABLED_FLAG) == 0) {
        options->enabled = on;
    } else {
        flags->heap_sampling_off = !on;
    }
}

static void apply_translation(struct options *options, const struct translation *translation,
                              const char *value)
{
    /* One byte more than any option takes, so that a value which is cut here is refused. */
    char text[PATH_MAX + 1];
    bool failed_before = options->error[0] != '\0';
    snprintf(text, sizeof text, "%s%s%s", translation->before, value, translation->after);
    settings_apply(options, translation->option, text);
    size_t length = strlen(options->error);
    if (!failed_before && length > 0) {
        snprintf(options->error + length, sizeof options->error - length, " (from -%s)",
                 translation->flag);
    }
}

static void apply_flag(struct cloud_flags *flags, struct options *options, const char *typed,
                       const char *value)
{
    const char *name = typed + strspn(typed, "-");
    if (value == NULL && strncasecmp(name, "nocprof_enable", strlen("nocprof_enable")) == 0) {
        name += strlen("no");
        value = "false";
    }
    const struct translation *translation = find_translation(name);
    if (translation == NULL && settings_has(name)) {
        settings_reject(options, "unknown option '%s'; write '%s' without a dash", typed, name);
    } else if (translation == NULL) {
        note_unused(options, typed);
    } else if (strcasecmp(translation->flag, name) != 0) {
        settings_reject(options, "unknown flag '%.100s'; the nearest valid one is '-%s'", typed,
                        translation->flag);
    } else if (translation->option == NULL) {
        apply_switch(flags, options, translation->flag, value);
    } else if (value == NULL) {
        settings_reject(options, "flag '%.100s' needs a value, after '='", typed);
    } else if (value[0] != '\0') {
        apply_translation(options, translation, value);
        flags->in_label_list = strstr(translation->flag, "_labels") != NULL;
    }
}

bool cloud_flags_apply(struct cloud_flags *flags, struct options *options, const char *name,
                       const char *value)
{
    if (name[0] == '-') {
        flags->in_label_list = false;
        apply_flag(flags, options, name, value);
        return true;
    }
    flags->in_label_list = flags->in_label_list && value != NULL && !settings_has(name);
    if (flags->in_label_list) {
        char label[2 * OPTIONS_TEXT_SIZE + 1];
        snprintf(label, sizeof label, "%s:%s", name, value);
        settings_apply(options, "label", label);
    }
    return flags->in_label_list;
}

void cloud_flags_finish(const struct cloud_flags *flags, struct options *options)
{
    if (flags->heap_sampling_off) {
        options->alloc_interval_bytes = 0;
    }
}
