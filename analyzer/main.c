#include "analyzer/cli/command.h"

#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define UTF8_LOCALE "C.UTF-8"

/* Old and slim hosts lack the locale, so the .tar.gz has it in the program's folder. */
static void use_bundled_locale(void)
{
    char folder[PATH_MAX];
    if (!realpath("/proc/self/exe", folder)) {
        return;
    }
    *strrchr(folder, '/') = '\0';
    const char *users_path = getenv("LOCPATH");
    setenv("LOCPATH", folder, 1);
    setlocale(LC_CTYPE, UTF8_LOCALE);
    if (users_path) {
        setenv("LOCPATH", users_path, 1);
    } else {
        unsetenv("LOCPATH");
    }
}

int main(int argc, char **argv)
{
    /* Names are UTF-8 whatever the user's locale, and numbers ignore it. */
    if (!setlocale(LC_CTYPE, UTF8_LOCALE)) {
        use_bundled_locale();
    }
    mblen(NULL, 0); /* loads the converter now, as libc cannot report a later failure */
    return command_main(argc - 1, argv + 1);
}
