#include "agent/options/values.h"

#include <signal.h>
#include <string.h>
#include <strings.h>

#include "agent/core/handler/clock.h"

#define LONGEST_WORD 40

/* A table of these ends with a NULL name. */
struct word {
    const char *name;
    int64_t value;
};

static const struct word switches[] = {
    {"on", 1},    {"true", 1}, {"yes", 1}, {"1", 1}, {"t", 1}, {"y", 1},  {"off", 0},
    {"false", 0}, {"no", 0},   {"0", 0},   {"f", 0}, {"n", 0}, {NULL, 0},
};

static const struct word time_units[] = {
    {"ns", 1},
    {"us", MICROSECOND_NS},
    {"\xc2\xb5s", MICROSECOND_NS},
    {"ms", MILLISECOND_NS},
    {"s", SECOND_NS},
    {"sec", SECOND_NS},
    {"m", 60 * SECOND_NS},
    {"min", 60 * SECOND_NS},
    {"h", 3600 * SECOND_NS},
    {"d", 86400 * SECOND_NS},
    {NULL, 0},
};

static const struct word size_units[] = {
    {"", 1},      {"b", 1},        {"k", KIB},       {"kb", KIB},       {"kib", KIB},
    {"m", MIB},   {"mb", MIB},     {"mib", MIB},     {"g", GIB},        {"gb", GIB},
    {"gib", GIB}, {"t", KIB *GIB}, {"tb", KIB *GIB}, {"tib", KIB *GIB}, {NULL, 0},
};

static const struct word no_units[] = {{"", 1}, {NULL, 0}};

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

static bool read_quantity(const char *text, const struct word *units, int64_t *out)
{
    long double number = 0;
    long double divisor = 1;
    bool has_digits = false;
    bool has_point = false;
    for (; (*text >= '0' && *text <= '9') || (*text == '.' && !has_point); text++) {
        if (*text == '.') {
            has_point = true;
        } else {
            has_digits = true;
            number = number * 10 + (*text - '0');
            divisor *= has_point ? 10 : 1;
        }
    }
    text += strspn(text, " ");
    int64_t unit = 1;
    bool bare_zero = number == 0 && *text == '\0';
    if (!has_digits || !(bare_zero || look_up(units, text, &unit)) || (has_point && unit == 1)) {
        return false;
    }
    long double rounded = number * (long double)unit / divisor + 0.5L;
    if (!(rounded < (long double)INT64_MAX) || (number > 0 && rounded < 1)) {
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

static bool same_letter(const char *first, const char *second)
{
    return strncasecmp(first, second, 1) == 0;
}

static size_t smaller(size_t first, size_t second)
{
    return first < second ? first : second;
}

size_t value_edit_distance(const char *typed, const char *name)
{
    size_t rows = strnlen(typed, LONGEST_WORD);
    size_t columns = strnlen(name, LONGEST_WORD);
    uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same_letter(typed + i - 1, name + j - 1));
            }
            if (i > 1 && j > 1 && same_letter(typed + i - 1, name + j - 2) &&
                same_letter(typed + i - 2, name + j - 1)) {
                best = smaller(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}
