/*
 * bin/jvmprof of the .tar.gz. It starts the analyzer with the dynamic linker and the libraries that
 * come with it, so the host needs none. It is linked statically, and leaves the environment as it
 * is, for the JVM that `record` launches.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"

/* The dynamic linker has the command's name, which ps and top then show. */
#define LINKER "/../lib/jvmprof/jvmprof"
#define ANALYZER "/../lib/jvmprof/analyzer"

static int fail(const char *path)
{
    fprintf(stderr, "jvmprof: cannot run %s: %s; bin/ and lib/ of the .tar.gz must stay together\n",
            path, strerror(errno));
    return EXIT_FAILURE;
}

int main(int count, char **arguments)
{
    char self[PATH_MAX];
    if (count < 1 || !realpath("/proc/self/exe", self)) {
        return fail("/proc/self/exe");
    }
    int folder_length = (int)(strrchr(self, '/') - self);
    char linker[PATH_MAX + sizeof LINKER];
    char analyzer[PATH_MAX + sizeof ANALYZER];
    snprintf(linker, sizeof linker, "%.*s" LINKER, folder_length, self);
    snprintf(analyzer, sizeof analyzer, "%.*s" ANALYZER, folder_length, self);

    char *start[] = {linker, "--library-path", "$ORIGIN/runtime", "--argv0", self, analyzer};
    char **words = calloc(COUNT_OF(start) + (size_t)count, sizeof *words);
    if (words) {
        memcpy(words, start, sizeof start);
        memcpy(words + COUNT_OF(start), arguments + 1, (size_t)(count - 1) * sizeof *words);
        execv(linker, words);
    }
    int status = fail(linker);
    free(words);
    return status;
}
