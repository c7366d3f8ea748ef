#include "analyzer/input/random_bytes.h"

#include <fcntl.h>
#include <unistd.h>

bool random_bytes_read(void *out, size_t size)
{
    /* Not getrandom, which came only with Linux 3.17. */
    int device = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    if (device < 0) {
        return false;
    }
    bool is_read = read(device, out, size) == (ssize_t)size;
    close(device);
    return is_read;
}
