/* The functions that the agent calls and glibc 2.17 lacks. They are private to the agent. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

pid_t gettid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

#if __GLIBC_PREREQ(2, 33)
/* On x86-64 and aarch64, glibc's struct stat is the kernel's. The parameters have glibc's names. */
int stat(const char *file, struct stat *buf)
{
    return (int)syscall(SYS_newfstatat, AT_FDCWD, file, buf, 0);
}

int fstat(int fd, struct stat *buf)
{
    return (int)syscall(SYS_fstat, fd, buf);
}
#endif

#if __GLIBC_PREREQ(2, 38)
/* The headers now rename these to their C23 forms, which differ only in reading "0b101". */
#define C23_CONVERSION(type, name)                                                                 \
    type old_##name(const char *text, char **end, int base) __asm__(#name);                        \
    type c23_##name(const char *text, char **end, int base) __asm__("__isoc23_" #name);            \
    type c23_##name(const char *text, char **end, int base)                                        \
    {                                                                                              \
        return old_##name(text, end, base);                                                        \
    }

C23_CONVERSION(long, strtol)
C23_CONVERSION(long long, strtoll)
C23_CONVERSION(unsigned long, strtoul)
C23_CONVERSION(unsigned long long, strtoull)

int old_vsscanf(const char *text, const char *format, va_list values) __asm__("__isoc99_vsscanf");
int c23_sscanf(const char *text, const char *format, ...) __asm__("__isoc23_sscanf");

int c23_sscanf(const char *text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int count = old_vsscanf(text, format, values);
    va_end(values);
    return count;
}
#endif
