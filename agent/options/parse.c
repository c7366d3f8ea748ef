#include "agent/options/parse.h"

#include <stdlib.h>
#include <string.h>

#include "agent/core/handler/clock.h"
#include "agent/options/cloud_flags.h"
#include "agent/options/settings.h"

#define DEFAULT_ROTATE_NS (600 * NS_PER_SECOND)
#define MAX_TEXT_BYTES 65536
#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]) != NULL) {
        length--;
    }
    text[length] = '\0';
    return text;
}

static void apply_item(struct options *options, struct cloud_flags *flags, char *item)
{
    char *value = item;
    const char *name = trim(strsep(&value, "="));
    value = value != NULL ? trim(value) : NULL;
    if ((name[0] == '\0' && value == NULL) || cloud_flags_apply(flags, options, name, value)) {
        return;
    }
    settings_apply(options, name, value);
}

/* Left alone, "cpu=0,5ms" would be reported as an unknown option "5ms". */
static void reject_decimal_comma(struct options *options, const char *text)
{
    static const char digits[] = "0123456789";
    for (const char *sign = strchr(text, '='); sign != NULL; sign = strchr(sign + 1, '=')) {
        const char *comma = sign + 1 + strspn(sign + 1, digits);
        if (comma > sign + 1 && comma[0] == ',' && strspn(comma + 1, digits) > 0) {
            const char *start = sign;
            while (start > text && start[-1] != ',') {
                start--;
            }
            int length = (int)(comma + 1 + strcspn(comma + 1, ",") - start);
            settings_reject(options,
                            "bad option '%.*s': a comma separates options, so write numbers with a "
                            "decimal point",
                            length, start);
            return;
        }
    }
}

static void settle_destination(struct options *options)
{
    const char *for_folder = options->rotate_ns != 0                             ? "rotate"
                             : options->keep_ns != 0 || options->keep_files != 0 ? "keep"
                             : options->max_size_bytes != 0                      ? "maxsize"
                                                                                 : NULL;
    if (options->dir[0] != '\0' && options->file[0] != '\0') {
        settings_reject(options, "give either 'file' for one recording or 'dir' for rotated ones");
    } else if (options->dir[0] != '\0') {
        options->rotate_ns = options->rotate_ns != 0 ? options->rotate_ns : DEFAULT_ROTATE_NS;
    } else if (for_folder != NULL) {
        settings_reject(options, "option '%s' is for continuous recording, and needs dir=FOLDER",
                        for_folder);
    } else if (options->file[0] == '\0') {
        memcpy(options->file, OPTIONS_DEFAULT_FILE, sizeof OPTIONS_DEFAULT_FILE);
    }
}

bool options_parse(struct options *options, const char *text)
{
    memset(options, 0, sizeof *options);
    options->enabled = true;
    settings_apply_defaults(options);
    text = text != NULL ? text : "";
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        text += strlen(BYTE_ORDER_MARK);
    }
    char *copy = strlen(text) <= MAX_TEXT_BYTES ? strdup(text) : NULL;
    if (copy == NULL) {
        settings_reject(options, "the options are too long: the limit is %d bytes", MAX_TEXT_BYTES);
        return false;
    }
    reject_decimal_comma(options, text);
    struct cloud_flags flags = {0};
    for (char *rest = copy; rest != NULL;) {
        apply_item(options, &flags, strsep(&rest, ","));
    }
    free(copy);
    cloud_flags_finish(&flags, options);
    settle_destination(options);
    if (options->trace_count > 0 && !options->requests) {
        settings_reject(options, "option 'trace' changes bytecode, which requests=off forbids");
    }
    return options->error[0] == '\0';
}
