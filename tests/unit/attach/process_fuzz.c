/*
 * What another process shows of itself, in a folder that stands in for /proc/PID. Form feeds split
 * the input into the files. The folder has no root, so no path in them leads anywhere.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/jvm/jvm_facts.h"
#include "base/array.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const FILES[] = {"stat", "status", "cmdline", "environ", "maps"};

static void write_files(int folder, const uint8_t *data, const uint8_t *end)
{
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        const uint8_t *split = memchr(data, '\f', (size_t)(end - data));
        ssize_t size = (split ? split : end) - data;
        int file = openat(folder, FILES[i], O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (write(file, data, (size_t)size) != size || close(file) != 0) {
            abort();
        }
        data = split ? split + 1 : end;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct jvm_facts facts;
    char path[] = "/tmp/jvmprof-process-XXXXXX";
    if (!mkdtemp(path)) {
        abort();
    }
    struct process process = {.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    write_files(process.folder, data, data + size);
    process_refresh(&process);
    jvm_facts_read(&process, &facts);
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        unlinkat(process.folder, FILES[i], 0);
    }
    process_close(&process);
    rmdir(path);
    return 0;
}
