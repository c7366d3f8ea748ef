/*
 * For LD_PRELOAD. While the working folder has a file "stall", pwrite hangs. While it has "ahead"
 * or "behind", the system clock is a year off.
 */
#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define YEAR_SECONDS (365L * 86400)
#define STALL_MICROSECONDS 10000

static bool is_on(const char *fault)
{
    int saved = errno;
    bool present = access(fault, F_OK) == 0;
    errno = saved;
    return present;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED ssize_t pwrite(int file, const void *data, size_t size, off_t offset)
{
    while (is_on("stall")) {
        usleep(STALL_MICROSECONDS);
    }
    return syscall(SYS_pwrite64, file, data, size, offset);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED int clock_gettime(clockid_t clock, struct timespec *out)
{
    int result = (int)syscall(SYS_clock_gettime, clock, out);
    if (result == 0 && clock == CLOCK_REALTIME) {
        out->tv_sec += (is_on("ahead") - is_on("behind")) * YEAR_SECONDS;
    }
    return result;
}
