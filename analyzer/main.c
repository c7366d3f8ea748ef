#include "analyzer/cli/command.h"

#include <locale.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    /* Names are UTF-8 whatever the user's locale, and numbers ignore it. */
    setlocale(LC_CTYPE, "C.UTF-8");
    mblen(NULL, 0); /* loads the converter now, as libc cannot report a later failure */
    return command_main(argc - 1, argv + 1);
}
