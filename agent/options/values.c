#include "agent/options/values.h"

#include <signal.h>
#include <string.h>
#include <strings.h>

#include "base/quantity_reader.h"
#include "base/units.h"

/* A table of these ends with a NULL name. */
struct word {
    const char *name;
    int64_t value;
};

static const struct word switches[] = {
    {"on", 1},    {"true", 1}, {"yes", 1}, {"1", 1}, {"t", 1}, {"y", 1},  {"off", 0},
    {"false", 0}, {"no", 0},   {"0", 0},   {"f", 0}, {"n", 0}, {NULL, 0},
};

static const struct unit_suffix time_units[] = {
    {"ns", 1},
    {"us", NS_PER_MICROSECOND},
    {"\xc2\xb5s", NS_PER_MICROSECOND},
    {"ms", NS_PER_MILLISECOND},
    {"s", NS_PER_SECOND},
    {"sec", NS_PER_SECOND},
    {"m", 60 * NS_PER_SECOND},
    {"min", 60 * NS_PER_SECOND},
    {"h", 3600 * NS_PER_SECOND},
    {"d", 86400 * NS_PER_SECOND},
    {NULL, 0},
};

static const struct unit_suffix size_units[] = {
    {"", 1},      {"b", 1},        {"k", KIB},       {"kb", KIB},       {"kib", KIB},
    {"m", MIB},   {"mb", MIB},     {"mib", MIB},     {"g", GIB},        {"gb", GIB},
    {"gib", GIB}, {"t", KIB *GIB}, {"tb", KIB *GIB}, {"tib", KIB *GIB}, {NULL, 0},
};

static const struct unit_suffix no_units[] = {{"", 1}, {NULL, 0}};

static const struct word spare_signals[] = {
    {"prof", SIGPROF}, {"vtalrm", SIGVTALRM}, {"alrm", SIGALRM},
    {"usr1", SIGUSR1}, {"io", SIGIO},         {"stkflt", SIGSTKFLT},
    {"pwr", SIGPWR},   {"urg", SIGURG},       {NULL, 0},
};

static bool look_up(const struct word *table, const char *name, int64_t *out)
{
    for (; table->name != NULL; table++) {
        if (strcasecmp(table->name, name) == 0) {
            *out = table->value;
            return true;
        }
    }
    return false;
}

/* A comma separates options, so it is no decimal mark. The smallest unit takes no fraction. */
static bool read_quantity(const char *text, const struct unit_suffix *units, int64_t *out)
{
    struct written_quantity written;
    if (!quantity_read(text, units, &written) || written.decimal_mark == ',') {
        return false;
    }
    bool is_bare_zero = written.digits == 0 && *written.suffix == '\0';
    int64_t factor = is_bare_zero ? 1 : written.factor;
    if (factor == 0 || (written.decimal_mark && factor == 1)) {
        return false;
    }
    long double rounded = written.digits * (long double)factor / written.divisor + 0.5L;
    if (!(rounded < (long double)INT64_MAX) || (written.digits > 0 && rounded < 1)) {
        return false;
    }
    *out = (int64_t)rounded;
    return true;
}

bool value_switch(const char *text, bool *out)
{
    int64_t value = 0;
    if (!look_up(switches, text, &value)) {
        return false;
    }
    *out = value != 0;
    return true;
}

bool value_count(const char *text, int64_t *out)
{
    return read_quantity(text, no_units, out);
}

bool value_duration(const char *text, int64_t *out)
{
    return read_quantity(text, time_units, out);
}

bool value_size(const char *text, int64_t *out)
{
    return read_quantity(text, size_units, out);
}

static bool skip_prefix(const char **text, const char *prefix)
{
    bool present = strncasecmp(*text, prefix, strlen(prefix)) == 0;
    *text += present ? strlen(prefix) : 0;
    return present;
}

static bool is_spare_signal(int64_t number)
{
    /* The JDK wakes threads that are blocked in I/O with SIGRTMAX - 2. */
    bool spare = number >= SIGRTMIN && number <= SIGRTMAX && number != SIGRTMAX - 2;
    for (const struct word *word = spare_signals; word->name != NULL; word++) {
        spare = spare || word->value == number;
    }
    return spare;
}

bool value_signal(const char *text, int64_t *out)
{
    int64_t number = 0;
    skip_prefix(&text, "sig");
    if (skip_prefix(&text, "rtmin")) {
        if (*text != '\0' && (*text != '+' || !value_count(text + 1, &number) || number > NSIG)) {
            return false;
        }
        number += SIGRTMIN;
    } else if (!look_up(spare_signals, text, &number) && !value_count(text, &number)) {
        return false;
    }
    if (!is_spare_signal(number)) {
        return false;
    }
    *out = number;
    return true;
}
