#include "analyzer/cli/command.h"

#include <locale.h>

int main(int argc, char **argv)
{
    /* Names are UTF-8 whatever the user's locale, and numbers ignore it. */
    setlocale(LC_CTYPE, "C.UTF-8");
    return command_main(argc - 1, argv + 1);
}
